"""What a student does with the course: fetch it, open it, check work and hand it in."""
