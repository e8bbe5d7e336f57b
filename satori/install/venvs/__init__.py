"""The virtual environments that agents run Satori from. Messages and stored names call one "the runtime".

A venv outlives the environment that installed it, and is never changed in place. The launcher, a shell script, names
the one in use. `lifecycle` decides which code that should hold, `sources` gets the code, and `staging` builds a new
venv. uv creates it and installs its dependencies, after `linking` has put in those that this machine already has.
"""
