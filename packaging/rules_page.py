"""Usage: rules_page.py CLCHECK > docs/rules.md

Prints the manual's page of rules, from `clcheck rules` and `clcheck explain`.
"""

import re
import sys
import textwrap

from usage import Rule, Usage

INTRODUCTION = """\
# Rules

<!-- Made by `python3 packaging/rules_page.py build/clcheck > docs/rules.md`. Edit the files in rules/. -->

`clcheck explain RULE` prints the same text. `--select` and `--ignore` take the names of rules and of groups.
A test checks that each faulty example draws its rule, and that each correct one draws no error or warning."""

EXAMPLE = re.compile(r"^(Faulty|Correct):\n", re.MULTILINE)


def markdown(prose: str) -> str:
    """Escapes what Markdown would take for markup, outside the code spans."""
    return re.sub(r"`[^`]*`|([\\*<|\[]|(?<!\w)_)", lambda match: "\\" * bool(match[1]) + match[0], prose)


def table(rules: list[Rule]) -> str:
    rows = [
        f"| [`{rule.rule}`](#{rule.rule}) | {rule.group} | {rule.standing} | {markdown(rule.summary)} |"
        for rule in rules
    ]
    return "\n".join(["| Rule | Group | Severity | Fault |", "|---|---|---|---|", *rows])


def section(usage: Usage, rule: Rule) -> list[str]:
    _, body = usage.ask("explain", rule.rule).split("\n\n", 1)
    prose, *examples = EXAMPLE.split(body)
    paragraphs = [
        f"### {rule.rule}",
        f"{rule.standing.capitalize()}: {markdown(rule.summary)}.",
        markdown(prose.strip()),
    ]
    for label, code in zip(examples[::2], examples[1::2], strict=True):
        paragraphs += [f"{label}:", f"```c\n{textwrap.dedent(code).strip()}\n```"]
    return paragraphs


def page(usage: Usage) -> str:
    paragraphs = [INTRODUCTION, table(usage.rules)]
    for group in usage.groups:
        paragraphs.append(f"## {group}")
        for rule in usage.rules:
            if rule.group == group:
                paragraphs += section(usage, rule)
    return "\n\n".join(paragraphs)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(page(Usage(sys.argv[1])))
