"""One small module for each stepper."""
