"""Using a stepper from Python, by the messages and values that a browser would send."""


def choose(stepper, description, value):
    controls = stepper.children[0].children
    (control,) = [item for item in controls if getattr(item, "description", "") == description]
    control.value = value


def click(stepper, node, action=None):
    if action:
        choose(stepper, "Click to", action)
    stepper.canvas._handle_custom_msg({"event": "click", "row": stepper.graph.row(node)}, [])


def working(stepper, node, step):
    """The lines beside the picture, with `node` selected at `step`."""
    stepper.seek(step)
    stepper.canvas.selected = stepper.graph.row(node)
    return stepper.canvas.detail["rows"]
