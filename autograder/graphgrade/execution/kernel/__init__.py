"""The code that shares a process with a submission: an IPython shell that reports what happened."""
