from contextlib import closing

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException

from tests.app.processes import served
from tests.app.samples import customers, fitted, refusal, sqlite_only, stored_model

pytestmark = sqlite_only

ROWS = customers(20)


def tensors(metadata, binary):
    for described in metadata["inputs"]:
        name, datatype = described["name"], described["datatype"]
        values = np.array([row[name] for row in ROWS], object if datatype == "BYTES" else float)
        if not binary:  # the client's JSON has no NaN
            values = values[:3]
        yield triton.InferInput(name, values.shape, datatype).set_data_from_numpy(values, binary_data=binary)


def test_tritons_own_client_checks_health_reads_metadata_and_predicts(client, settings):
    for target in ("spend", "churn"):
        client.put("/api/v1/names/shop", json={"model_id": stored_model(client, target)})
    expected = fitted("churn").answer(ROWS)
    with (
        served(settings) as url,
        closing(triton.InferenceServerClient(url.removeprefix("http://"))) as server,
    ):
        assert (server.is_server_live(), server.is_server_ready()) == (True, True)
        assert (server.is_model_ready("shop"), server.is_model_ready("shop", "3")) == (True, False)
        assert server.get_server_metadata()["name"] == "ontonet"
        metadata = server.get_model_metadata("shop")
        assert (metadata["versions"], metadata["parameters"]) == (["1", "2"], {"classes": ["=yes", "no"]})

        result = server.infer("shop", list(tensors(metadata, binary=True)), request_id="7")
        assert [label.decode() for label in result.as_numpy("prediction")] == expected.predictions.tolist()
        np.testing.assert_allclose(result.as_numpy("probabilities"), expected.probabilities)
        assert result.get_response()["id"] == "7"

        as_json = [triton.InferRequestedOutput("prediction", binary_data=False)]
        result = server.infer("shop", list(tensors(metadata, binary=False)), "1", as_json)
        np.testing.assert_allclose(
            result.as_numpy("prediction"), fitted("spend").answer(ROWS[:3]).predictions
        )

        with pytest.raises(InferenceServerException, match="'age'"):
            server.infer("shop", list(tensors(metadata, binary=True))[1:])


def test_malformed_tensors_are_refused_by_name(client):
    url = f"/v2/models/{stored_model(client)}/infer"
    for tensor in (
        {"shape": [2], "data": [1.0]},
        {"shape": [1, 2], "data": [1.0, 2.0]},
        {"shape": [1], "parameters": {"binary_data_size": 8}},
        {"shape": [1], "parameters": {"binary_data_size": 10**30}},
    ):
        reply = client.post(url, json={"inputs": [{"name": "age", "datatype": "FP64", **tensor}]})
        assert "'age'" in refusal(reply, 422)
        assert reply.json()["error"] == reply.json()["detail"]
