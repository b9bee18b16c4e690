import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpreg import SymbolicClassifier, SymbolicRegressor

QUICK = {"generations": 1, "islands": 1, "max_size": 7, "ops": "+,-,*", "threads": 1}


def expected_failures(estimator):
    if isinstance(estimator, SymbolicRegressor):
        return {}
    return {
        "check_sample_weight_equivalence_on_dense_data": (
            "copies of a row count as more trials, and a class's weight must not"
        )
    }


@pytest.mark.filterwarnings("ignore::gpreg.GpregWarning")
@parametrize_with_checks(
    [kind(**QUICK, device="cpu") for kind in (SymbolicRegressor, SymbolicClassifier)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn(estimator, check):
    check(estimator)
