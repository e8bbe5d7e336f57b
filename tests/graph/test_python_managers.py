"""A queryset's method that is called on a manager is as sure a reference as it is an edge."""

MODELS = """from django.db import models
class Orders(models.QuerySet):
    def paid(self): ...
class Recent(models.Manager.from_queryset(Orders)): ...
class Order(models.Model):
    objects = Orders.as_manager()
    recent = Recent()
Order.objects.paid()
Order.recent.paid()
"""


def test_a_manager_lends_the_methods_of_its_queryset(host, repository):
    client = host.client(repository({"shop/models.py": MODELS}))
    references = client.call("find_references", symbol="Orders.paid")["references"]
    calls = [(each["line"], each["confidence"]) for each in references if each["role"] == "call"]
    assert calls == [(8, "likely"), (9, "likely")]
