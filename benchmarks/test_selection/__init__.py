"""Scores the tests that `change_impact` names against what each test file really runs."""
