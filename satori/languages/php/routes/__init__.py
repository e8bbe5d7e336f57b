"""Reads the routes of Laravel and Symfony."""
