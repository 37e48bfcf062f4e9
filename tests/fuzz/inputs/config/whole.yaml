version: 1
exclude: ["third_party/**", "*.gen.cl", "a?[b-d]/"]
select: [default, double-literal]
ignore: &quiet [unchecked-error]
files:
  - match: "src/**/fft/*.cl"
    flags: [-DRADIX=4, -include, src/common.h, -I, inc, -cl-std=CL2.0]
    local-size: [8, 8]
  - match: ["src/blas/*.cl"]
    local-size: 64
    variants: [[-DREAL=float], [-DREAL=double]]
severity: {sync: warning, resource-leak: note}
kernels:
  - {match: ["row_*", "c[a-z]?"], files: src, assume: ["n > 0"], local-size: [64, 1], global-size: [64, rows]}
wrappers:
  - {function: set_arg, as: clSetKernelArg, arguments: [2, 3, 4, 5]}
