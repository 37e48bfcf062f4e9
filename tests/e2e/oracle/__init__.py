"""Judges clcheck's verdicts on random kernels, by an interpreter that shares nothing with it.

| Module | Job |
|---|---|
| kernels, statements, idioms | Write a random kernel, with the features that its seed calls for |
| hosts | Choose how a host launches it, and write that host in Python or C |
| translator, interpreter | Turn OpenCL C into Python, and run it for every work-item of a launch |
| launches | The launches that a kernel's facts, its assumptions and its condition allow |
| answers | Ask clcheck for its verdicts and witnesses |
| judge, shrink | Hold each against the interpreter, and make a kernel smaller where one is wrong |
"""
