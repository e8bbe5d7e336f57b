"""Derives a command's flags from its tool's schema, for both the parser and the help."""

from satori.launcher.commands import COMMANDS, Command, flag_of
from satori.launcher.protocol import Message
from satori.launcher.schema import SCHEMA


class Flag:
    """The flag for the tool's argument `key`, whose JSON schema is `spec`."""

    def __init__(self, key: str, spec: Message, required: bool = False, names: tuple[str, ...] = ()) -> None:
        self.key = key
        self.required = required
        self.names = names or (flag_of(key),)
        self.about: str = spec["description"]
        self.choices: list[str] | None = spec.get("enum")
        self.is_number: bool = spec["type"] == "integer"
        self.is_list: bool = spec["type"] == "array"
        # What the flag stands for, if it takes no value.
        self.constant: object = True if spec["type"] == "boolean" else spec.get("const")


def described_flags(command: Command) -> list[Flag]:
    """Make a flag for each argument of a command's tool, including those that are given by position."""
    inputs = SCHEMA["arguments"][command.tool]
    return [
        Flag(key, spec, key in inputs["required"], ("--yes", "--confirm") if key == "confirm" else ())
        for key, spec in inputs["properties"].items()
        if key not in command.without
    ]


def flags_of(name: str) -> list[Flag]:
    """Return the flags that a command takes. `--path` is one even where the path can also be given by position."""
    command = COMMANDS[name]
    implied = {"action", *command.positional} - {"path"}
    flags = [flag for flag in described_flags(command) if flag.key not in implied]
    as_json = {"type": "string", "const": "json", "description": "Print the tool's JSON."}
    flags.append(Flag("format", as_json, names=("--json",)))
    if name == "index":
        flags.append(Flag("reindex", {"type": "boolean", "description": "Rebuild it from the source."}))
    return flags
