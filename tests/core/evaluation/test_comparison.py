import pandas as pd
import pytest

from ontonet import InputError, TrainingOptions, compare
from ontonet.evaluation.comparison import Comparison, Trial, TrialResult, plan, run_trial, summarise
from ontonet.tables import Table
from tests.core.samples import classes, numbers


def results_of(setting, metric, scores, n_parameters):
    return [
        TrialResult(
            trial=Trial(setting=setting, fold=fold, n_folds=3, metric=metric, options=TrainingOptions()),
            scores={metric: score},
            n_nodes=1,
            n_parameters=n_parameters,
            seconds=1.0,
        )
        for fold, score in enumerate(scores)
    ]


@pytest.mark.parametrize(("metric", "sign"), [("r2", 1), ("rmse", -1)])
def test_the_winner_is_the_smallest_within_one_standard_error(metric, sign):
    settings = [([0.6, 0.7, 0.8], 10), ([0.8, 0.9, 1.0], 100), ([0.85, 0.85, 0.85], 50)]
    leaderboard = summarise(
        result
        for number, (scores, size) in enumerate(settings)
        for result in results_of(number, metric, [sign * score for score in scores], size)
    )
    assert [entry.setting for entry in leaderboard.entries] == [1, 2, 0]
    assert leaderboard.entries[0].standard_error == pytest.approx(0.1 / 3**0.5)
    assert leaderboard.winner.setting == 2


def test_one_call_ranks_the_settings_and_refits_the_winner():
    compared = compare(
        numbers(), "y", pools=["tanh", ["gaussian", "ramp"]], sizes=[0, 6], folds=3, random_state=0
    )
    assert [entry.max_nodes for entry in compared.leaderboard.entries] == [6, 6, 0, 0]
    assert compared.model.options["pool"] == compared.leaderboard.winner.pool
    assert 0 < compared.model.n_nodes_ <= 6


def test_trials_travel_as_json_and_share_their_folds():
    table = Table.from_frame(classes())
    trials = plan(table, "y", TrainingOptions(max_nodes=0), Comparison(pools=["tanh", "gaussian"], folds=3))
    results = [run_trial(table, "y", Trial.model_validate_json(trial.model_dump_json())) for trial in trials]
    losses = [result.scores["log_loss"] for result in results]
    assert losses[:3] == pytest.approx(losses[3:], rel=1e-3)
    assert len(set(losses[:3])) == 3


def test_a_comparison_holds_out_whole_groups():
    people = numbers(40).assign(person=range(40), y=[index % 2 for index in range(40)])
    compared = compare(pd.concat([people] * 10), "y", sizes=[20], group_column="person", random_state=0)
    assert compared.leaderboard.winner.mean < 0.75


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"metric": "rmse"}, "'rmse' does not suit classification"),
        ({"pools": ["nothing"]}, "nothing"),
        ({"strategies": ["elm", "grow"], "ridge": 1.0, "strategy": "elm"}, "ridge.*grow"),
        ({"folds": 5, "group_column": "colour"}, "folds is 5"),
        ({"folds": 100, "sizes": list(range(200)), "strategies": ["grow", "elm"]}, "40,000 fits"),
    ],
)
def test_a_comparison_that_cannot_work_is_refused(settings, named):
    with pytest.raises(InputError, match=named):
        compare(classes(), "y", **settings)
