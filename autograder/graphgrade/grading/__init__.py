"""From submitted/ to autograded/ and the gradebook."""

from graphgrade.grading.batch import examiner_for, grade, grade_folder, pending

__all__ = ["examiner_for", "grade", "grade_folder", "pending"]
