import numpy as np
import pandas as pd
import pytest

from ontonet import InputError, Model
from ontonet.training import Monitor
from tests.core.samples import classes, features, fit, noted, numbers


def test_the_model_beats_its_baselines_and_its_score_holds_on_fresh_rows():
    model = fit(numbers(900))
    rmse = [model.metrics[name]["rmse"] for name in ("model", "linear_baseline", "constant_baseline")]
    assert 2 * rmse[0] < rmse[1] < rmse[2]
    assert model.evaluate(numbers(2_000, seed=1))["metrics"]["model"]["rmse"] == pytest.approx(
        rmse[0], rel=0.3
    )
    assert "held-out" in model.metrics["method"]


@pytest.mark.parametrize("frame", [numbers(900), classes(3_000, labels=(0, 1, 2))], ids=["folds", "one fold"])
def test_the_same_seed_gives_the_same_file_on_any_number_of_threads(frame):
    assert len({fit(frame, n_jobs=n_jobs).to_json() for n_jobs in (1, 2, -1)}) == 1


def test_a_fit_without_a_seed_records_one_that_repeats_it():
    model = fit(numbers(), random_state=None)
    assert fit(numbers(), random_state=model.options["random_state"]).to_json() == model.to_json()


@pytest.mark.parametrize("n_levels", [3, 5_000])
def test_a_shuffled_target_scores_at_chance(n_levels):
    generator, n_rows = np.random.default_rng(0), 20_000 if n_levels > 3 else 900
    frame = features(n_rows).assign(
        shop=[f"s{number}" for number in generator.integers(n_levels, size=n_rows)],
        y=generator.permutation(n_rows) % 2,
    )
    model = fit(frame)
    assert "shop" in model.encoder.kinds
    assert model.metrics["model"]["roc_auc"] < 0.56
    assert model.metrics["model"]["log_loss"] > np.log(2) - 0.01


def test_a_target_that_only_identifies_the_group_scores_at_chance():
    people = features(200).assign(person=range(200), y=np.random.default_rng(0).permutation(200) % 2)
    visits = pd.concat([people] * 10).assign(name=lambda frame: "p" + frame.person.astype(str))
    assert fit(visits, exclude=["person"]).metrics["model"]["accuracy"] > 0.8
    assert fit(visits, group_column="person").metrics["model"]["accuracy"] < 0.6


def test_time_order_shows_a_change_that_shuffled_folds_hide():
    frame = features(900).assign(day=pd.date_range("2020-01-01", periods=900))
    frame = frame.assign(y=frame.a + 5 * (frame.index >= 850)).sample(frac=1, random_state=0)
    in_order = fit(frame, time_column="day")
    assert "latest by 'day'" in in_order.metrics["method"]
    assert in_order.metrics["model"]["rmse"] > 1.5 * fit(frame).metrics["model"]["rmse"]


def test_a_validation_table_is_scored_but_never_trained_on():
    other = numbers(200, seed=1)
    model = fit(numbers(), validation_table=other.assign(y=other.y + 100), max_nodes=0)
    assert model.metrics["model"]["mae"] == pytest.approx(100, abs=1)
    assert model.predict(other).mean() == pytest.approx(other.y.mean(), abs=1)


def test_a_fault_in_the_validation_table_says_where_it_is():
    with pytest.raises(InputError, match=r"validation table.*'b'"):
        fit(numbers(), validation_table=numbers().drop(columns="b"))


def test_nothing_in_the_test_share_reaches_the_model():
    frame, options = numbers(500), {"validation": "time", "test_share": 0.2}
    spoiled = frame.copy()
    spoiled.loc[400:, ["a", "y"]] += 50
    clean, other = fit(frame, **options), fit(spoiled, **options)
    assert (clean.network.to_dict(), clean.encoder) == (other.network.to_dict(), other.encoder)
    assert clean.metrics["test"]["model"] == pytest.approx(clean.evaluate(frame[400:])["metrics"]["model"])
    assert other.metrics["test"]["model"]["rmse"] > 20


@pytest.mark.parametrize("strategy", ["grow", "elm"])
def test_without_validation_the_scores_say_that_they_are_the_training_rows(strategy):
    model = fit(numbers(), validation="none", max_nodes=5, strategy=strategy)
    assert "training rows" in model.metrics["method"]
    assert model.metrics["model"] == pytest.approx(model.evaluate(numbers())["metrics"]["model"], rel=1e-3)


def test_without_validation_a_large_table_is_scored_on_a_sample():
    model = fit(classes(12_000), validation="none", max_nodes=0)
    assert "10,000 training rows" in model.metrics["method"]
    assert np.sum(model.report.confusion["counts"]) == 10_000


def test_the_linear_baseline_is_linear_whatever_the_network_starts_from():
    start, least = fit(numbers()), fit(numbers(), validation="none", max_nodes=0).metrics["model"]["rmse"]
    for options in ({"start": start}, {"linear_path": False}):
        model = fit(numbers(), validation="none", effort="fast", max_nodes=start.n_nodes_ + 2, **options)
        assert model.metrics["linear_baseline"]["rmse"] == pytest.approx(least, rel=0.01)


def test_weights_decide_both_the_fit_and_the_scores():
    frame = numbers(900)
    wrong = frame.index % 3 == 0
    model = fit(frame.assign(y=frame.y + 10 * wrong, w=np.where(wrong, 1e-4, 1)), weight_column="w")
    assert model.metrics["model"]["mae"] < 0.5
    assert np.abs(model.predict(frame) - frame.y).mean() < 0.5


@pytest.fixture(scope="module")
def rare():
    frame = features(6_000)
    return frame.assign(y=frame.a + np.random.default_rng(1).normal(size=6_000) > 2.3)


@pytest.mark.parametrize(
    "options",
    [{"class_weight": "balanced"}, {"class_weight": {True: 20}}, {"threshold_metric": "balanced_accuracy"}],
)
def test_class_weights_or_a_threshold_find_a_rare_class(rare, options):
    plain, model = fit(rare), Model.from_json(fit(rare, **options).to_json())
    assert model.metrics["model"]["balanced_accuracy"] > plain.metrics["model"]["balanced_accuracy"] + 0.05
    assert model.predict(rare)[rare.y].mean() > plain.predict(rare)[rare.y].mean() + 0.2


def test_probabilities_match_how_often_the_class_comes(rare):
    chances = fit(rare[:3_000]).predict_proba(rare[3_000:])[:, 1]
    for part in (chances < 0.05, chances >= 0.05):
        assert rare.y[3_000:][part].mean() == pytest.approx(chances[part].mean(), abs=0.04)


def test_quantile_loss_leaves_its_share_of_rows_below():
    fresh = numbers(3_000, seed=1, noise=1)
    model = fit(numbers(3_000, noise=1), loss="quantile", quantile=0.9)
    assert (fresh.y < model.predict(fresh)).mean() == pytest.approx(0.9, abs=0.04)
    assert model.metrics["model"]["pinball_loss"] < model.metrics["constant_baseline"]["pinball_loss"]


def test_huber_loss_shrugs_off_outliers():
    frame = numbers(900)
    model = fit(frame.assign(y=frame.y + 500 * (frame.index % 30 == 0)), loss="huber")
    assert np.abs(model.predict(frame) - frame.y).mean() < 1.5


def test_poisson_loss_recovers_the_rate():
    frame = features(3_000)
    rates = np.exp(1 + 0.5 * frame.a)
    model = fit(frame.assign(y=np.random.default_rng(1).poisson(rates)), loss="poisson")
    assert np.abs(model.predict(frame) / rates - 1).mean() < 0.1
    assert model.metrics["model"]["poisson_deviance"] < 1.3


@pytest.mark.parametrize(
    "y", [np.full(300, 7.5), numbers().y * 1e90, numbers().y * 1e-90, numbers().y + 1e12]
)
def test_a_target_of_any_scale_is_fitted(y):
    model = Model.from_json(fit(numbers().assign(y=y), task="regression").to_json())
    assert np.abs(model.predict(numbers()) - y).mean() <= 0.3 * np.std(y) + 1e-6 * (np.std(y) == 0)


@pytest.mark.parametrize("y", [[1.5, 2.5], ["a", "b"], ["a", "b", "c"]])
def test_the_smallest_tables_train_and_save(y):
    task = "regression" if y[0] == 1.5 else "classification"
    model = Model.from_json(fit(pd.DataFrame({"a": range(len(y)), "y": y}), task=task).to_json())
    assert np.isfinite(model.scores([{"a": 1}])).all()


def test_stopping_early_keeps_the_network_so_far():
    class Impatient(Monitor):
        n_rounds = 0

        def on_round(self, round):
            self.n_rounds += 1

        def should_stop(self):
            return self.n_rounds >= 2

    model = fit(numbers(900), monitor=Impatient())
    assert (model.stop_reason, len(model.history)) == ("stopped", 2)
    assert model.metrics["model"]["rmse"] < model.metrics["linear_baseline"]["rmse"]


def test_a_time_limit_that_is_spent_at_once_still_gives_a_model():
    model = fit(numbers(), time_limit=1e-9)
    assert (model.stop_reason, model.n_nodes_) == ("time_limit", 0)
    assert np.isfinite(model.predict(numbers())).all()


class TestGrowingFurther:
    @pytest.fixture(scope="class")
    @classmethod
    def start(cls):
        return Model.from_json(fit(numbers(900), max_nodes=1).to_json())

    def test_it_gives_a_better_model_and_leaves_the_start_alone(self, start):
        before, fresh = start.to_json(), numbers(seed=2)
        grown = fit(numbers(900, seed=1), start=start)
        assert grown.history[0]["n_nodes"] == start.n_nodes_ < grown.n_nodes_
        assert np.std(grown.predict(fresh) - fresh.y) < np.std(start.predict(fresh) - fresh.y)
        assert start.to_json() == before

    def test_the_scores_say_that_the_start_may_have_seen_their_rows(self, start):
        grown = fit(numbers(900), start=start, test_share=0.1)
        assert noted(grown, "starting model")
        assert "starting model" in grown.metrics["method"]
        assert "starting model" in grown.metrics["test"]["method"]

    @pytest.mark.parametrize(
        ("frame", "options", "named"),
        [
            (numbers(), {"task": "classification"}, "classification.*regression"),
            (numbers(), {"loss": "poisson"}, "poisson.*squared"),
            (numbers(), {"strategy": "elm"}, "elm.*starting model"),
            (numbers(), {"functional_links": True}, "functional_links.*starting model"),
            (numbers(), {"max_nodes": 0}, "max_nodes.*starting model"),
            (numbers().drop(columns="b"), {}, "starting model.*'b'"),
        ],
    )
    def test_what_the_start_cannot_do_is_refused(self, start, frame, options, named):
        with pytest.raises(InputError, match=named):
            fit(frame, start=start, **options)

    def test_a_class_that_the_start_lacks_is_refused(self):
        with pytest.raises(InputError, match="'maybe'"):
            fit(classes(labels=("no", "yes", "maybe")), start=fit(classes()))
