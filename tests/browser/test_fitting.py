"""Pictures open whole on a laptop, in JupyterLab with the file browser open."""

from pathlib import Path

from tests.browser.driver import LAPTOP
from tests.browser.pictures import expect_whole_and_readable, group, node

SET_UP = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from minigraph.widgets import GraphExplorer, RunViewer
from tests.draw import graphs

def trained(g):
    return graphs.recorded(g.graph, (g.init, {{}}), (g.train, g.feeds), (g.loss, g.feeds))

neuron = graphs.neuron()
"""
NETWORKS = [
    "GraphExplorer(graphs.network(3).graph)",
    "RunViewer(trained(graphs.network(3)))",
    "RunViewer(trained(graphs.network(3, scoped=False)))",
]
OTHERS = [
    "RunViewer(graphs.recorded(neuron.graph, *neuron.calls))",
    "RunViewer(graphs.loop_with_cond())",
    "GraphExplorer(graphs.chain(500).graph)",
]


def test_every_picture_is_whole_and_readable_and_its_viewer_is_in_one_screen(lab):
    cells = [SET_UP, *NETWORKS, *OTHERS]
    with lab.open(cells, **LAPTOP) as notebook:
        notebook.show_file_browser()
        notebook.run_all()
        pane = notebook.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
        for height in (768, 650):
            notebook.page.set_viewport_size({"width": 1366, "height": height})
            for index in range(1, len(cells)):
                viewer = notebook.cell(index).locator(".mg-viewer")
                notebook.page.wait_for_function(
                    "([viewer, pane]) => viewer.offsetHeight <= pane.offsetHeight",
                    arg=[viewer.element_handle(), pane.element_handle()],
                )
                expect_whole_and_readable(viewer)
            for index in range(1, 1 + len(NETWORKS)):
                viewer = notebook.cell(index)
                story = [node(viewer, "x"), node(viewer, "loss"), node(viewer, "Adam")]
                assert [box.count() for box in (*story, group(viewer, "gradients"))] == [1] * 4
        assert not notebook.script_errors
