"""Usage: manuals.py CLCHECK FOLDER

Writes the man page and the completions for bash and zsh into FOLDER, by filling in the templates beside this.
"""

import gzip
import re
import shlex
import sys
from pathlib import Path

from usage import Flag, Row, Usage


def fill(template: str, **parts: str) -> str:
    text = Path(__file__).with_name(template).read_text(encoding="utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda match: parts[match[1].lower()], text)


def roff(text: str) -> str:
    escapes = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "\n": " "})
    return r"\&" + text.translate(escapes)


def roff_list(rows: list[Row]) -> str:
    return "\n".join(f'.TP\n.B "{roff(row.form)}"\n{roff(row.help)}' for row in rows)


def roff_sections(sections: dict[str, list[Row]]) -> str:
    return "\n".join(f".SS {heading}\n{roff_list(rows)}" for heading, rows in sections.items())


def man_page(usage: Usage) -> str:
    rules: dict[str, list[Row]] = {group: [] for group in usage.groups}
    for rule in usage.rules:
        rules[rule.group].append(Row(rule.rule, f"{rule.summary} ({rule.standing})"))
    return fill(
        "clcheck.1.in",
        version=usage.version,
        synopsis="\n.br\n".join(map(roff, usage.synopsis)),
        description="\n.PP\n".join(map(roff, [usage.summary, *usage.remarks])),
        commands=roff_list(usage.commands),
        options=roff_sections(usage.sections),
        rules=roff_sections(rules),
    )


def rule_words(usage: Usage) -> dict[str, str]:
    rules = [rule.rule for rule in usage.rules]
    return {"rules": " ".join(rules), "selectors": " ".join([*rules, *usage.groups, "default", "all"])}


def is_path(flag: Flag) -> bool:
    return flag.value in ("FILE", "PATH")


def bash_case(flag: Flag) -> str:
    if flag.choices:
        action = f"_clcheck_offer {shlex.quote(' '.join(flag.choices))}"
    elif is_path(flag):
        action = "compopt -o default"
    else:
        action = {"DIR": "compopt -o dirnames", "RULES": "_clcheck_offer_rules"}.get(flag.value, ":")
    # A value that must be joined to its flag never comes as the next word.
    patterns = [name + joint for name in flag.names for joint in (["=", ""] if flag.joint == " " else ["="])]
    return f"    {' | '.join(patterns)}) {action} ;;"


def bash_completion(usage: Usage) -> str:
    flags = [flag for flag in usage.flags if flag.joint or not flag.value]
    return fill(
        "clcheck.bash.in",
        commands=" ".join(row.form.split()[0] for row in usage.commands),
        flags=" ".join(name + "=" * (flag.joint == "=") for flag in flags for name in flag.names),
        value_cases="\n".join(bash_case(flag) for flag in flags if flag.value),
        **rule_words(usage),
    )


def zsh_escape(text: str) -> str:
    return re.sub(r"[\\\[\]:]", r"\\\g<0>", text)


def zsh_spec(name: str, flag: Flag) -> str:
    """An option as `_arguments` describes it; see zshcompsys(1)."""
    description = f"[{zsh_escape(flag.help)}]"
    if not flag.value:
        return name + description
    if flag.choices:
        action = f"({' '.join(flag.choices)})"
    elif is_path(flag):
        action = "_files"
    else:
        action = {"DIR": "_files -/", "RULES": "_sequence compadd - $selectors"}.get(flag.value, " ")
    either_way = "=" if name.startswith("--") else "+"
    joint = {" ": either_way, "=": "=-", "[=": "=-", "": "-"}[flag.joint]
    colons = "::" if flag.joint == "[=" else ":"
    value = flag.value.removesuffix("]") if flag.joint == "[=" else flag.value
    return f"*{name}{joint}{description}{colons}{zsh_escape(value)}:{action}"


def zsh_array(words: list[str]) -> str:
    return "\n".join(f"  {shlex.quote(word)}" for word in words)


def zsh_completion(usage: Usage) -> str:
    return fill(
        "clcheck.zsh.in",
        commands=zsh_array([f"{row.form.split()[0]}:{row.help}" for row in usage.commands]),
        flags=zsh_array([zsh_spec(name, flag) for flag in usage.flags for name in flag.names]),
        **rule_words(usage),
    )


def main(program: str, folder: Path) -> None:
    usage = Usage(program)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "clcheck.1.gz").write_bytes(gzip.compress(man_page(usage).encode(), mtime=0))
    (folder / "clcheck.bash").write_text(bash_completion(usage), encoding="utf-8")
    (folder / "_clcheck").write_text(zsh_completion(usage), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
