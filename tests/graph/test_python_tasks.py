"""Queueing a Celery task counts as calling it, in references and in the choice of tests."""

TASKS = "from celery import shared_task\n\n\n@shared_task\ndef send():\n    pass\n"
FILES = {
    "mail/__init__.py": "",
    "mail/tasks.py": TASKS,
    "mail/views.py": "from mail import tasks\n\n\ndef sign_up():\n    tasks.send.delay()\n",
    "mail/remote.py": "def remind(app):\n    app.send_task('mail.tasks.send')\n",
    "tests/test_views.py": "from mail.views import sign_up\n\n\ndef test_it():\n    sign_up()\n",
    "tests/test_remote.py": "from mail.remote import remind\n\n\ndef test_it():\n    remind(None)\n",
    "tests/test_other.py": "def test_it():\n    pass\n",
}


def test_a_queued_task_is_called(host, repository):
    client = host.client(repository(FILES))
    references = client.call("find_references", symbol="mail/tasks.py::send")["references"]
    assert [(each["role"], each["confidence"]) for each in references if "views" in each["file"]] == [("call", "exact")]
    reply = client.text("change_impact", symbol="mail/tasks.py::send")
    assert [name for name in ("views", "remote", "other") if f"tests/test_{name}.py" in reply] == ["views", "remote"]
