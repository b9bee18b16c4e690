import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpreg import SymbolicClassifier, SymbolicRegressor

QUICK = {"generations": 1, "islands": 1, "max_size": 7, "ops": "+,-,*", "threads": 1}


@pytest.mark.filterwarnings("ignore::gpreg.GpregWarning")
@parametrize_with_checks(
    [kind(**QUICK, device="cpu") for kind in (SymbolicRegressor, SymbolicClassifier)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "repeated rows are more evidence"
    },
)
def test_scikit_learn(estimator, check):
    check(estimator)
