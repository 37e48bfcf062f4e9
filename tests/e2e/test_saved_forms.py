"""Files as people really save them give the same findings at the same columns."""

import pytest

FILES = {
    "k.cl": "// Größe\nkernel void k(global int *out) {\n  /* é */ out[BAD] = get_global_id(0);\n}\n"
    "// clcheck: ignore data-race -- é\nkernel void j(global int *out) {\n  out[0] = get_global_id(0);\n}\n",
    "host.c": "#include <CL/cl.h>\n// Größe\nvoid use(cl_context c, void *p) {\n"
    "  /* é */ clCreateBuffer(c, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, p);\n}\n",
    ".clcheck.yaml": "# é\nselect: [sync, buffer-flags]\nfiles: [{match: '*.[cC][lL]', flags: [-DBAD=0]}]\n",
}
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "tabs": lambda text: text.replace("  ", "\t\t").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
}
EXPECTED = [("buffer-flags", 4, 11), ("data-race", 3, 11)]


def places(report):
    assert report["failures"] == []
    return [(finding["rule"], finding["line"], finding["column"]) for finding in report["findings"]]


@pytest.mark.parametrize("form", FORMS)
def test_a_kernel_a_host_and_a_config_in_any_form(clcheck, form):
    for name, text in FILES.items():
        clcheck.write(name, FORMS[form](text))
    assert places(clcheck.json(".")) == EXPECTED


def test_upper_case_extensions_odd_folders_and_links(clcheck):
    folder = clcheck.folder / "mes données"
    folder.mkdir()
    for name, link in zip(FILES, ("K.CL", "HOST.C", ".clcheck.yaml"), strict=True):
        (folder / link).symlink_to(clcheck.write(f"store/{name}.txt", FILES[name]))
    assert places(clcheck.json(folder)) == EXPECTED


def test_a_launch_file_in_any_form(clcheck):
    clcheck.write("k.cl", FILES["k.cl"])
    for form, save in FORMS.items():
        # A reader that gets as far as the size has understood all before it, and no device is needed.
        clcheck.write(f"{form} é.SIM", save("# Größe\nk.cl\nk\n  4 1 1\n  oops 1 1\n"))
    failures = clcheck.json("run", *clcheck.folder.glob("*.SIM"))["failures"]
    assert len(failures) == len(FORMS)
    for failure in failures:
        assert failure["message"].startswith(failure["file"] + ":5:")
        assert "oops" in failure["message"]
