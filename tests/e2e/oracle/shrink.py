"""Makes a kernel with a wrong verdict smaller, by deleting statements for as long as it stays wrong."""

from dataclasses import replace

from oracle.answers import ask
from oracle.judge import judge
from oracle.translator import translate


def smaller_texts(text):
    """Each lacks one line, one block, or the head and the end of one block."""
    lines = text.splitlines(keepends=True)
    for start, line in enumerate(lines):
        indent = line[: len(line) - len(line.lstrip())]
        if not indent or line.strip() == "}":
            continue
        end = lines.index(f"{indent}}}\n", start) if line.endswith("{\n") else start
        if lines[end + 1].strip() == "else {":
            continue
        yield "".join(lines[:start] + lines[end + 1 :])
        if end > start:
            yield "".join(lines[:start] + [inner[4:] for inner in lines[start + 1 : end]] + lines[end + 1 :])


def is_whole(text):
    try:
        compile(translate(text).python, "<kernel>", "exec")
    except (KeyError, SyntaxError):
        return False
    return True


def shrink(program, kernel, answer, ruling):
    """Gives the smallest kernel that it finds, with its answer and its ruling."""
    while True:
        texts = sorted(filter(is_whole, smaller_texts(kernel.text)), key=len)
        variants = [
            replace(kernel, name=f"s{number}", text=text.replace(f" {kernel.name}(", f" s{number}("))
            for number, text in enumerate(texts)
        ]
        answers = ask(program, variants) if variants else {}
        for text, variant in zip(texts, variants, strict=True):
            smaller, new_answer = replace(kernel, text=text), answers[variant.name]
            if new_answer.verdict == answer.verdict and (new_ruling := judge(smaller, new_answer)).error:
                kernel, answer, ruling = smaller, new_answer, new_ruling
                break
        else:
            return kernel, answer, ruling
