"""Reads the routes of ASP.NET."""

from satori.languages.csharp.routes.attributes import AttributeRoutes
from satori.languages.csharp.routes.minimal import MinimalRoutes

READERS = (AttributeRoutes, MinimalRoutes)
