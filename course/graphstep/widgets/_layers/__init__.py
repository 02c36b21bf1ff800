"""The stepper for GNN layers, and the parts that only it uses."""
