"""Reads the routes of the web frameworks of JavaScript and TypeScript."""

from satori.languages.javascript.routes.express import ExpressRoutes
from satori.languages.javascript.routes.nest import NestRoutes
from satori.languages.javascript.routes.next import NextRoutes
from satori.languages.javascript.routes.trpc import TrpcRoutes

READERS = (ExpressRoutes, NestRoutes, NextRoutes, TrpcRoutes)
