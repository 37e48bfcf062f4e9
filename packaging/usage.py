"""What a built clcheck says of itself: its commands, flags and rules. All generated documents start here."""

import json
import re
import subprocess
from dataclasses import dataclass

ROW = re.compile(r"  (?P<form>\S.*?) {2,}(?P<help>\S.*)")
FLAG = re.compile(r"(?:(?P<short>-\w), )?(?P<name>--?[a-zA-Z][a-z-]*)(?P<joint> |=|\[=|)(?P<value>.*)")
CHOICES = re.compile(r"(?:[\w.+-]+, )*[\w.+-]+ or [\w.+-]+")


@dataclass
class Row:
    """A line of the help: a command or a flag, as it is written, and what it does."""

    form: str
    help: str


@dataclass
class Flag:
    names: list[str]
    joint: str  # What stands between the name and the value: " ", "=", "[=" or nothing.
    value: str
    choices: list[str]
    help: str


@dataclass
class Rule:
    rule: str
    group: str
    severity: str
    default: bool
    summary: str

    @property
    def standing(self) -> str:
        return self.severity + ("" if self.default else ", off unless selected")


def read_flag(row: Row) -> Flag:
    match = FLAG.fullmatch(row.form)
    if not match:
        raise ValueError(f"cannot read this flag of the help: {row.form}")
    listed = row.help.replace(" (the default)", "")
    choices = re.split(", | or ", listed) if match["value"] and CHOICES.fullmatch(listed) else []
    names = [name for name in match.group("short", "name") if name]
    return Flag(names, match["joint"], match["value"], choices, row.help)


class Usage:
    def __init__(self, program: str) -> None:
        self.program = program
        self.version = self.ask("--version").strip()
        self.rules = [Rule(**rule) for rule in json.loads(self.ask("rules", "--format=json"))]
        self.groups = list(dict.fromkeys(rule.group for rule in self.rules))

        self.summary, synopsis, *paragraphs = self.ask("--help").strip().split("\n\n")
        self.synopsis = [line.strip() for line in synopsis.removeprefix("Usage:").splitlines()]
        self.sections: dict[str, list[Row]] = {}
        self.remarks: list[str] = []
        for paragraph in paragraphs:
            self.read_paragraph(paragraph)
        self.commands = self.sections.pop("Commands")
        self.flags = [read_flag(row) for rows in self.sections.values() for row in rows]

    def ask(self, *arguments: str) -> str:
        return subprocess.check_output([self.program, *arguments], encoding="utf-8")

    def read_paragraph(self, paragraph: str) -> None:
        heading, *lines = paragraph.splitlines()
        if not heading.endswith(":"):
            self.remarks.append(paragraph)
            return
        rows = self.sections[heading.removesuffix(":")] = []
        for line in lines:
            match = ROW.fullmatch(line)
            if not match:
                raise ValueError(f"cannot read this line of the help: {line}")
            rows.append(Row(match["form"], match["help"]))
