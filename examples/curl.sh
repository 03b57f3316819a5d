#!/bin/sh
# From a file to predictions and an export, with curl and jq. Start `ontonet serve` first.
#
#     sh examples/curl.sh examples/flats.csv rent
set -eu
FILE=$1 TARGET=$2

api() {
    path=$1
    shift
    # The key goes through standard input, where other users of the machine cannot see it.
    reply=$(echo "${ONTONET_API_KEY:+Authorization: Bearer $ONTONET_API_KEY}" |
        curl --silent --show-error --fail-with-body --header @- \
            "${ONTONET_URL:-http://127.0.0.1:8000}/api/v1$path" "$@") || { printf '%s\n' "$reply" >&2; exit 1; }
    printf '%s\n' "$reply"
}

dataset=$(api /datasets --form "file=@\"$FILE\"")
spec=$(printf %s "$dataset" | jq --arg target "$TARGET" '{dataset_id: .id, $target}')
job=$(api /jobs --json "$spec")
job_id=$(printf %s "$job" | jq -r .id)

# The stream of events ends when the job does.
api "/jobs/$job_id/events" | sed -n 's/^data: //p' |
    jq -r 'select(has("round")) | "round \(.round): \(.n_nodes) nodes, held-out loss \(.held_out_loss)"'
job=$(api "/jobs/$job_id")
model_id=$(printf %s "$job" | jq -r '.model_id // error(.error // .state)')
printf %s "$job" | jq '{n_nodes, scores: .metrics.model}'

api "/models/$model_id/predict" --json "$(printf %s "$dataset" | jq '{rows: .preview[:2]}')"
api "/models/$model_id/predict" --form "file=@\"$FILE\"" --header 'Accept: text/csv' >predictions.csv
api "/models/$model_id/export?format=python" >model.py
echo "Wrote predictions.csv and model.py"
