import numpy as np
import pandas as pd
import pytest

from synthparity import validate
from synthparity.measures.statistic import Statistic
from synthparity.table import encode
from synthparity.validation.cases import find_case
from synthparity.validation.cases.trees import follow_up
from synthparity.validation.margins import floors
from validation.recorded import not_passed

N = 300


@pytest.mark.parametrize("proper", [False, True])
@pytest.mark.parametrize("k", [100, 300, 1200])
def test_a_quantile_that_can_jump_has_half_a_step_as_its_floor(k, proper):
    rng, lower_quartile = np.random.default_rng(0), Statistic("marginals", "q25", ("flag",))
    found = set()
    for zeros in range(80, 200, 4):
        table = encode(pd.DataFrame({"flag": (np.arange(N) >= zeros).astype(float)}))
        (floor,) = floors([lower_quartile], table, k, {}, proper)
        shares = rng.binomial(N, zeros / N, 50_000) / N if proper else np.full(50_000, zeros / N)
        jumps = np.mean(rng.binomial(k, shares) <= k / 4)
        assert floor == 0.5 or jumps < 2e-4
        found.add(floor)
    assert found == {0.5, 1 / k}


@pytest.mark.live
def test_an_event_of_zeros_and_ones_passes_with_proper():
    assert not_passed(validate(follow_up(), find_case("survctree-proper").spec)) == []
