"""Settings that both nbgrader and graphgrade read. docs/grading.md describes graphgrade's."""

from graphgrade.nbgrader_hooks import use_graphgrade

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "graphstep"

# `nbgrader autograde` and Formgrader then repair, isolate and score as graphgrade does.
use_graphgrade(c)
