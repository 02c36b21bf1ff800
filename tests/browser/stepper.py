"""Drive one stepper on a page."""

from playwright.sync_api import expect


class StepperOnPage:
    """What a person can see of a stepper, and do to it."""

    def __init__(self, root):
        self.root = root
        self.canvas = root.locator(".gs-canvas")
        self.panels = root.locator(".gs-graph")
        self.slider = root.locator(".gs-player .noUi-handle")
        self.verdict, self.caption, self.closing, self.legend, self.detail, self.tip = (
            root.locator(f".gs-{part}")
            for part in ("verdict", "caption", "closing", "legend", "detail", "tip")
        )

    @property
    def step(self):
        return int(self.canvas.get_attribute("data-step"))

    def wait_for_step(self, step):
        expect(self.canvas).to_have_attribute("data-step", str(step))

    def press(self, key):
        self.canvas.press(key)

    def button(self, name):
        """A button, by its text or the start of its tooltip."""
        titled = self.root.locator(f"button[title^='{name}']")
        return self.root.get_by_role("button", name=name).or_(titled).first

    def locate(self, node, panel=0):
        return self.panels.nth(panel).evaluate("(canvas, name) => canvas.locate(name)", str(node))

    def click_node(self, node, panel=0):
        self.panels.nth(panel).click(position=self.locate(node, panel))

    def hover_node(self, node, panel=0):
        self.panels.nth(panel).hover(position=self.locate(node, panel))

    def drag_slider(self, share, label=None):
        """Drag the player's slider, or the one with this label, a share of the way along."""
        sliders = self.root.locator(".widget-slider")
        slider = sliders.filter(has_text=label) if label else sliders.first
        slider.locator(".noUi-handle").hover()
        track, mouse = slider.locator(".noUi-base").bounding_box(), self.root.page.mouse
        mouse.down()
        mouse.move(track["x"] + share * track["width"], track["y"], steps=2)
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
