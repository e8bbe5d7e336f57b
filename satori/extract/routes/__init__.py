"""Reads what one file says about web routes. `satori.graph.routes` joins the files when it is asked."""
