"""A command's flags, from its tool's schema. The parser and the help both read them here."""

from satori.launcher.commands import COMMANDS, flag_of
from satori.launcher.jsonline import Message
from satori.launcher.schema import load_schema


class Flag:
    def __init__(self, key: str, spec: Message, required: bool = False, names: tuple[str, ...] = ()) -> None:
        """`key` is the tool's argument, and `spec` its JSON schema."""
        self.key, self.required, self.names = key, required, names or (flag_of(key),)
        self.about: str = spec["description"]
        self.choices: list[str] | None = spec.get("enum")
        self.is_number: bool = spec["type"] == "integer"
        # What the flag stands for, if it takes no value.
        self.constant: object = True if spec["type"] == "boolean" else spec.get("const")


def inputs_of(name: str) -> Message:
    inputs: dict[str, Message] = {tool["name"]: tool["inputSchema"] for tool in load_schema()["tools"]}
    return inputs[COMMANDS[name].tool]


def flags_of(name: str) -> list[Flag]:
    command, inputs = COMMANDS[name], inputs_of(name)
    flags = [
        Flag(key, spec, key in inputs["required"], ("--yes", "--confirm") if key == "confirm" else ())
        for key, spec in inputs["properties"].items()
        if key not in ("action", *command.without) and (key == "path" or key not in command.positional)
    ]
    as_json = {"type": "string", "const": "json", "description": "Print the tool's JSON."}
    flags.append(Flag("format", as_json, names=("--json",)))
    if name == "index":
        flags.append(Flag("reindex", {"type": "boolean", "description": "Rebuild it from the source."}))
    return flags
