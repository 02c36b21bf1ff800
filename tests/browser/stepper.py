"""Drive one stepper on a page."""

from playwright.sync_api import expect


class StepperOnPage:
    """What a person can see of a stepper, and do to it."""

    def __init__(self, root):
        self.root = root
        self.canvas = root.locator(".gs-canvas")
        self.panels = root.locator(".gs-graph")
        self.slider = root.locator(".gs-slider")
        self.verdict, self.caption, self.closing, self.legend, self.detail, self.tip = (
            root.locator(f".gs-{part}")
            for part in ("verdict", "caption", "closing", "legend", "detail", "tip")
        )
        self.announcer, self.search = root.get_by_role("status"), root.get_by_label("Find a node")

    @property
    def step(self):
        return int(self.canvas.get_attribute("data-step"))

    def wait_for_step(self, step):
        expect(self.canvas).to_have_attribute("data-step", str(step))

    def press(self, key):
        self.canvas.press(key)

    def button(self, name):
        return self.root.get_by_role("button", name=name).first

    def locate(self, node, panel=0):
        return self.panels.nth(panel).evaluate("(canvas, name) => canvas.locate(name)", str(node))

    def captions(self, panel=0):
        """The text outside the nodes, each piece with its centre and half its size."""
        self.picture(panel)
        return self.panels.nth(panel).evaluate("(canvas) => canvas.captions()")

    def click_node(self, node, panel=0):
        self.panels.nth(panel).click(position=self.locate(node, panel))

    def hover_node(self, node, panel=0):
        self.panels.nth(panel).hover(position=self.locate(node, panel))

    def drag_slider(self, share, label=None):
        """Drag the player's slider, or the one with this label, a share of the way along."""
        handle = track = self.slider
        if label:
            slider = self.root.locator(".widget-slider").filter(has_text=label)
            handle, track = slider.locator(".noUi-handle"), slider.locator(".noUi-base")
        handle.hover()
        box, mouse = track.bounding_box(), self.root.page.mouse
        mouse.down()
        mouse.move(box["x"] + share * box["width"], box["y"], steps=2)
        mouse.up()

    def picture(self, panel=0):
        """A panel's pixels once they have stopped moving, for comparing with other pictures."""
        return self.panels.nth(panel).evaluate(
            """async (canvas) => {
                let last;
                while (last !== canvas.toDataURL()) {
                    last = canvas.clientWidth && canvas.toDataURL();
                    await new Promise((go) => setTimeout(() => requestAnimationFrame(go), 150));
                }
                return last;
            }"""
        )

    def screenshot(self, path):
        if self.panels.first.is_visible():
            self.picture()
        self.root.screenshot(path=path)
