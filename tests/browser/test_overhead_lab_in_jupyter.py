import io

from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import PANEL

IMPORT = "from minigraph.widgets import OverheadLab\n"


def corner_brightness(picture):
    return Image.open(io.BytesIO(picture.screenshot())).convert("L").getpixel((4, 4))


def test_both_plots_appear_and_follow_the_theme(run_notebook):
    notebook = run_notebook([IMPORT + "lab = OverheadLab(runs=10, items=100); lab"])
    lab = notebook.page.locator(".mg-overhead-lab")
    expect(lab).to_contain_text("Measured in")
    expect(lab.locator("img")).to_have_count(2)

    assert notebook.python("print(lab.settings['call_cost'])").strip() == "None"
    lab.get_by_role("button", name="remote server").click()
    expect(lab).to_contain_text("10 ms (a model, not a measurement)")

    assert corner_brightness(lab.locator("img").first) > 200
    notebook.set_theme("dark")
    assert corner_brightness(lab.locator("img").first) < 50


def test_stop_is_heard_and_keeps_the_points_so_far(run_notebook):
    # With this many repeats the second size never ends, unless Stop is heard.
    endless = """
from minigraph.experiments.measurement import Measurement
one_size = Measurement._one_size
def endless_after_one(self, size):
    self.repeats = 1 if size == 1 else 10**9
    return one_size(self, size)
Measurement._one_size = endless_after_one
"""
    notebook = run_notebook([endless, IMPORT + "lab = OverheadLab('loop_vs_batch'); lab"])
    lab = notebook.page.locator(".mg-overhead-lab")
    expect(lab).to_contain_text("10 items")
    lab.get_by_role("button", name="Stop").click()
    expect(lab).to_contain_text("Stopped")
    expect(lab.locator("img")).to_have_count(1)
    assert "Stopped early" in notebook.python("print(lab.results['loop_vs_batch'].note)")


def test_other_panels_open_untrusted_and_with_no_kernel(run_notebook):
    result = "from minigraph import experiments\nexperiments.loop_vs_batch([1, 10], repeats=1)"
    notebook = run_notebook([result])
    notebook.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
    notebook.page.evaluate(f"() => {{ {PANEL}.model.cells.get(0).trusted = false }}")
    plots = notebook.page.locator(".jp-OutputArea-output img:visible")
    expect(plots).to_have_count(1)
    notebook.page.locator("summary", has_text="Where the time went").click()
    expect(plots).to_have_count(2)
    expect(plots.last).to_have_attribute("alt", "Where the time went")


def test_plots_shrink_to_fit_a_narrow_pane(run_notebook):
    result = "from minigraph import experiments\nexperiments.loop_vs_batch(sizes=[1], repeats=1)"
    notebook = run_notebook([result, IMPORT + "OverheadLab('loop_vs_batch', items=3)"])
    notebook.page.set_viewport_size({"width": 900, "height": 2400})
    expect(notebook.page.locator(".mg-overhead-lab")).to_contain_text("Measured in")
    plots = notebook.page.locator(".jp-OutputArea-output img:visible")
    expect(plots).to_have_count(2)
    for plot in plots.all():
        expect(plot).to_be_in_viewport(ratio=0.999)
