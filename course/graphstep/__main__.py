"""`python -m graphstep`, for where the command is not on the PATH."""

from graphstep.cli import app

app(prog_name="graphstep")
