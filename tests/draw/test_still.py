import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pygraphviz
import pytest

import minigraph.compat.v1 as tf
from minigraph.draw import layout, to_dot, to_svg
from minigraph.observe import plan_run, record
from tests.draw import graphs

pytestmark = pytest.mark.slow  # Each layout starts a process.


def elements(svg, key="data-op"):
    return {e.get(key): e for e in ElementTree.fromstring(svg).iter() if e.get(key)}


def states(svg):
    return {name: element.get("data-state") for name, element in elements(svg).items()}


def texts(svg):
    return ["".join(e.itertext()) for e in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_a_graph_displays_as_its_drawing():
    bundle = graphs.diamond().graph._repr_mimebundle_()
    assert states(bundle["image/svg+xml"]) == dict.fromkeys(["x", "square", "y", "z"], "idle")
    assert bundle["text/plain"] == "<Graph with 4 operations>"


def test_states_are_the_runs_own_and_have_a_legend():
    g = graphs.diamond()
    run = graphs.recorded(g.graph, (g.y, {g.square: 4.0})).runs[0]
    svg = to_svg(g.graph, run)
    assert states(svg) == {"x": "pruned", "square": "fed", "y": "executed", "z": "pruned"}
    assert [name for name, e in elements(svg).items() if "data-fetched" in e.attrib] == ["y"]
    assert {"ran", "fed", "pruned", "fetched", "✓", "↓"} <= set(texts(svg))
    edges = [edge.get("class") for edge in elements(svg, "data-edge").values()]
    assert edges == ["mg-edge mg-unused", "mg-edge mg-active", "mg-edge mg-unused"]


def test_a_plan_can_be_drawn_before_any_run():
    g = graphs.diamond()
    assert states(to_svg(g.graph, plan_run(g.graph, g.y, [g.x])))["square"] == "planned"


def test_a_failed_run_and_a_node_built_after_it():
    g = graphs.diamond()
    with record() as recording, pytest.raises(tf.errors.InvalidArgumentError):
        tf.Session(graph=g.graph).run(g.y)
    with g.graph.as_default():
        tf.abs(g.y, name="later")
    found = states(to_svg(g.graph, recording.runs[0]))
    assert [found[name] for name in ("x", "y", "later")] == ["failed", "skipped", "unbuilt"]


def test_a_folded_group_counts_its_nodes_that_ran():
    g = graphs.network()
    _, inference, training = graphs.recorded(
        g.graph, (g.init, {}), (g.loss, g.feeds), (g.train, g.feeds)
    ).runs
    size = sum(op.name.startswith("gradients/") for op in g.graph.get_operations())
    ran = sum(name.startswith("gradients/") for name in training.executed)
    assert f"0 of {size} ran" in texts(to_svg(g.graph, inference))
    assert f"{ran} of {size} ran" in texts(to_svg(g.graph, training))
    assert states(to_svg(g.graph, training, unfolded="all")) == training.states


def test_the_branch_taken_and_the_iterations_are_shown():
    g = graphs.control_flow()
    svg = to_svg(g.graph, graphs.recorded(g.graph, (g.end, {g.n: 3})).runs[0])
    assert {"If · took true", "While · 4 iterations"} <= set(texts(svg))
    assert elements(svg, "data-group")["cond (false)"].get("data-state") == "skipped"


def test_hostile_names_and_values_are_drawn_as_text_in_svg_and_in_dot():
    graph = graphs.hostile().graph
    from_dot = pygraphviz.AGraph(string=to_dot(graph).source).draw(format="svg", prog="dot")
    for svg in (to_svg(graph), from_dot.decode()):
        assert "<script" not in svg
        for text in graphs.HOSTILE:
            assert {text, f"“{text}”"} <= set(texts(svg))
    assert set(graphs.HOSTILE) <= set(elements(to_svg(graph)))


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (b"\x00\xff\n", "“\\x00\\xff\\n”"),
        ([[1, 2], [3, 4]], "[[1, 2], [3, 4]]"),
        ([[0.5] * 30] * 20, "20×30 values"),
        ([], "[]"),
        (0.1, "0.1"),
        (123456.0, "123456.0"),
        (float("nan"), "nan"),
        (True, "True"),
    ],
)
def test_a_constant_shows_its_value_or_its_shape(value, shown):
    with tf.Graph().as_default() as graph:
        tf.constant(value)
    assert shown in texts(to_svg(graph))


def test_dot_marks_states_by_more_than_colour():
    g = graphs.diamond()
    source = to_dot(g.graph, plan_run(g.graph, g.y, [g.x])).source
    parsed = pygraphviz.AGraph(string=source)
    nodes = {node.attr["tooltip"]: node.attr for node in parsed.nodes()}
    assert [nodes[name]["xlabel"] for name in ("x", "y")] == ["↓", "▸"]
    assert "dashed" in nodes["z"]["style"]


def test_a_picture_too_large_is_refused_without_a_layout(monkeypatch):
    monkeypatch.setattr(subprocess, "run", None)
    words = " ".join(texts(to_svg(graphs.chain(3000).graph, unfolded="all")))
    assert "too large to lay out" in words
    assert "unfold fewer groups" in words


def test_a_layout_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(layout, "TIMEOUT", 0.2)
    monkeypatch.setattr(layout, "_command", lambda: [sys.executable, "-c", "while True: pass"])
    assert "too large to lay out" in " ".join(texts(to_svg(graphs.chain(17).graph)))


def test_without_any_graphviz_the_picture_says_what_to_install(monkeypatch):
    monkeypatch.setattr(layout, "find_spec", lambda name: None)
    monkeypatch.setenv("PATH", "")
    assert "pip install pygraphviz" in " ".join(texts(to_svg(graphs.chain(18).graph)))


def test_drawing_needs_no_dot_and_prints_nothing(monkeypatch, capfd):
    monkeypatch.setenv("PATH", "")
    assert len(states(to_svg(graphs.tangle(19, scopes=("a/", "b/")).graph))) == 19
    assert "digraph" in to_dot(graphs.diamond().graph)._repr_mimebundle_()["text/plain"]
    assert capfd.readouterr() == ("", "")


def test_an_empty_graph_says_so():
    assert "no operations yet" in " ".join(texts(to_svg(tf.Graph())))


def test_wrong_arguments_are_named():
    g = graphs.diamond()
    with pytest.raises(TypeError, match="Expected a Graph, got Tensor"):
        to_svg(g.y)
    recording = graphs.recorded(g.graph, (g.y, {g.x: 1.0}))
    for graph, run in [(g.graph, recording), (graphs.diamond().graph, recording.runs[0])]:
        with pytest.raises(ValueError, match="one run of this graph"):
            to_dot(graph, run)


def test_without_pygraphviz_a_dot_on_the_path_gives_the_same_picture(monkeypatch, tmp_path):
    graph = graphs.network().graph
    expected = to_svg(graph, shapes=True)
    # It stands in for Graphviz's program, and answers only to the option that we rely on.
    program = tmp_path / "dot"
    worker = Path(layout.__file__).with_name("layout_process.py")
    program.write_text(f'#!/bin/sh\n[ "$*" = -Tjson0 ] && exec "{sys.executable}" -P "{worker}"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(layout, "find_spec", lambda name: None)
    monkeypatch.setattr(layout, "_cache", {})
    assert to_svg(graph, shapes=True) == expected


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's own dot")
def test_graphvizs_own_dot_lays_out_several_pictures_at_once(monkeypatch):
    monkeypatch.setattr(layout, "find_spec", lambda name: None)
    monkeypatch.setattr(layout, "_cache", {})
    svg = graphs.network().graph._repr_mimebundle_()["image/svg+xml"]
    assert {"x", "loss", "Adam"} <= set(states(svg))
    assert len(layout._cache) > 1
    assert "(None, 4)" in texts(to_svg(graphs.network().graph, shapes=True, direction="LR"))
