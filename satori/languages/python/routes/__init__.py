"""Reads the routes of Python's web frameworks."""

from satori.languages.python.routes.decorators import DecoratorRoutes
from satori.languages.python.routes.django import DjangoRoutes

READERS = (DjangoRoutes, DecoratorRoutes)
