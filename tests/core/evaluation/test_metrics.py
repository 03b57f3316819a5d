import numpy as np
import pytest
from sklearn import metrics

from ontonet.evaluation.metrics import best_constant, class_scores, confusion_of, number_scores
from ontonet.evaluation.targets import Target
from ontonet.evaluation.thresholds import best_threshold, honest_decisions


def noisy_classes(n_classes, n_rows=400):
    generator = np.random.default_rng(0)
    probabilities = generator.dirichlet(np.arange(n_classes, 0, -1), n_rows)
    truth = generator.multinomial(1, probabilities).argmax(axis=1)
    return truth, probabilities, generator.uniform(0.1, 5, n_rows)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_class_scores_are_scikit_learns_under_weights(n_classes):
    truth, probabilities, weights = noisy_classes(n_classes)
    decided, weighted, binary = probabilities.argmax(axis=1), {"sample_weight": weights}, n_classes == 2
    target = Target(np.arange(len(truth)), truth, tuple(range(n_classes)), weights)
    ranked = probabilities[:, 1] if binary else probabilities
    assert class_scores(target, probabilities, decided) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, decided, **weighted),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, decided, **weighted),
            "f1": metrics.f1_score(truth, decided, average="binary" if binary else "macro", **weighted),
            "roc_auc": metrics.roc_auc_score(truth, ranked, multi_class="ovr", **weighted),
            "log_loss": metrics.log_loss(truth, probabilities, **weighted),
        }
    )
    expected = metrics.confusion_matrix(truth, decided, **weighted)
    np.testing.assert_allclose(confusion_of(target, decided)["counts"], expected)


def test_a_metric_that_the_rows_leave_undefined_is_none():
    one_class = Target(np.arange(2), np.array([0, 0]), ("a", "b"))
    assert class_scores(one_class, np.full((2, 2), 0.5), np.array([0, 1]))["roc_auc"] is None
    one_value = Target(np.arange(2), np.array([3.0, 3.0]))
    assert number_scores(one_value, np.array([2.0, 4.0]), "squared", 0.5) == {"rmse": 1, "mae": 1, "r2": None}


def test_the_constant_baseline_suits_the_loss():
    target = Target(np.arange(4), np.array([1.0, 2.0, 3.0, 100.0]), (), np.array([1.0, 5.0, 3.0, 1.0]))
    assert best_constant(target, "squared", 0.5) == pytest.approx([12])
    assert best_constant(target, "huber", 0.5) == [2]
    assert best_constant(target, "quantile", 0.8) == [3]


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "f1"])
def test_no_other_threshold_scores_better(metric):
    truth, probabilities, weights = noisy_classes(2, n_rows=60)
    chances = probabilities[:, 1]

    def score(threshold):
        return getattr(metrics, f"{metric}_score")(truth, chances > threshold, sample_weight=weights)

    assert score(best_threshold(truth, chances, weights, metric)) == pytest.approx(
        max(map(score, [0, *chances]))
    )


def test_tuning_a_threshold_on_noise_does_not_flatter_the_score():
    generator, truth = np.random.default_rng(0), np.arange(60) % 2
    scores = [
        (honest_decisions(truth, generator.random(60), None, "accuracy") == truth).mean() for _ in range(60)
    ]
    assert np.mean(scores) < 0.53
