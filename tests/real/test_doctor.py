import json
import sys

import pytest
from harness import write

pytestmark = pytest.mark.real


def test_doctor_asks_a_real_ollama_for_the_model_and_its_dimension(ollama, own_world):
    write(own_world.home, {".claude.json": json.dumps({"mcpServers": {"satori": {"command": sys.executable}}})})

    def doctor(model):
        env = {"SATORI_EMBEDDING_PROVIDER": "ollama", "OLLAMA_HOST": ollama.address, "SATORI_EMBEDDING_MODEL": model}
        done = own_world.run("doctor", **env)
        return done.returncode, " ".join(done.stdout.split())

    status, text = doctor("minilm")
    assert status == 0 and "dimension 384 default" in text, text
    status, text = doctor("absent")
    assert status == 1 and "Run `ollama pull absent`." in text, text
