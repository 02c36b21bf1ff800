"""The fork server, and the Linux mechanisms that confine each kernel it starts."""
