"""A command's flags, from its tool's schema. The parser and the help both read them here."""

from satori.launcher.commands import COMMANDS, Command, flag_of
from satori.launcher.jsonline import Message
from satori.launcher.schema import load_schema


class Flag:
    def __init__(self, key: str, spec: Message, required: bool = False, names: tuple[str, ...] = ()) -> None:
        """`key` is the tool's argument, and `spec` its JSON schema."""
        self.key, self.required, self.names = key, required, names or (flag_of(key),)
        self.about: str = spec["description"]
        self.choices: list[str] | None = spec.get("enum")
        self.is_number: bool = spec["type"] == "integer"
        self.is_list: bool = spec["type"] == "array"
        # What the flag stands for, if it takes no value.
        self.constant: object = True if spec["type"] == "boolean" else spec.get("const")


def described_flags(command: Command) -> list[Flag]:
    """One for each of its tool's arguments, the positional ones too."""
    schema = load_schema()
    inputs = next(t["inputSchema"] for t in schema["tools"] + schema["memory"]["tools"] if t["name"] == command.tool)
    return [
        Flag(key, spec, key in inputs["required"], ("--yes", "--confirm") if key == "confirm" else ())
        for key, spec in inputs["properties"].items()
        if key not in command.without
    ]


def flags_of(name: str) -> list[Flag]:
    command = COMMANDS[name]
    flags = [f for f in described_flags(command) if f.key == "path" or f.key not in ("action", *command.positional)]
    as_json = {"type": "string", "const": "json", "description": "Print the tool's JSON."}
    flags.append(Flag("format", as_json, names=("--json",)))
    if name == "index":
        flags.append(Flag("reindex", {"type": "boolean", "description": "Rebuild it from the source."}))
    return flags
