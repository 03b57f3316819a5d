from html import escape

from ontonet import OntoRegressor, as_estimator
from ontonet.display.wording import STOPPED, round_line
from ontonet.explain import description
from ontonet.training.outcome import StopReason
from tests.core.samples import fit, numbers


def test_a_fitted_estimator_shows_its_scores_and_nodes_with_names_as_text():
    frame = numbers().rename(columns={"a": "<script>"}).assign(**{"<i>": 1})
    model = fit(frame, max_nodes=3, effort="fast")
    html = as_estimator(model)._repr_mimebundle_()["text/html"]
    assert html == model._repr_html_()
    for who in ("model", "linear_baseline", "constant_baseline"):
        assert f"{model.metrics[who]['r2']:.4f}" in html
    for text in (*(node["text"] for node in description(model)["nodes"]), *model.warnings):
        assert escape(text) in html
    assert ("&lt;script&gt;" in html, "<script>" in html, "<i>" in html) == (True, False, False)


def test_an_unfitted_estimator_shows_its_parameters():
    assert "OntoRegressor(max_nodes=7)" in OntoRegressor(max_nodes=7)._repr_html_()


def test_every_reason_to_stop_has_words():
    assert set(STOPPED) == set(StopReason.__args__)


def test_a_round_names_its_main_winners_and_the_loss_that_it_has():
    contenders = [{"function": name, "won": won} for name, won in zip("abcde", (1, 0, 5, 2, 1), strict=True)]
    round = {"round": 3, "n_nodes": 20, "train_loss": 0.5, "held_out_loss": None, "contenders": contenders}
    assert " ".join(round_line(round).split()) == "round 3 20 nodes training loss 0.5000 +5 c, +2 d, +2 more"
