"""The training stepper, and the parts that only it uses."""
