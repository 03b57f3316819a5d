def test_json_is_the_dataset_object(ontonet):
    dataset = ontonet("inspect customers.csv --json --kinds age=categorical --missing Oslo").json()
    columns = {column["name"]: column for column in dataset["columns"]}
    assert (dataset["n_rows"], list(columns)) == (300, ["account", "age", "income", "city", "churn", "spend"])
    assert (columns["age"]["kind"], columns["income"]["n_missing"]) == ("categorical", 18)
    assert columns["city"]["profile"]["n_levels"] == 3


def test_each_column_gets_a_line_and_no_name_steers_the_terminal(ontonet, folder):
    (folder / "odd.csv").write_text('"a\x1b[2J\nb",[bold]size,same\nx,1.5,7\ny,,7\nx,4,7\n')
    status, out, err = ontonet("inspect odd.csv")
    first, second, third = (line.split() for line in out.splitlines()[-3:])
    assert (status, first) == (0, [r"a\x1b[2J\nb", "categorical", "yes", "0", "x", "(2),", "y", "(1)"])
    assert second[:4] + second[-3:] == ["[bold]size", "numeric", "yes", "1", "1.5", "to", "4"]
    assert third == ["same", "numeric", "no", "0", "7"]
    assert "warning: Column 'same'" in err


def test_a_missing_file_is_named(ontonet):
    assert "absent.csv: No such file" in ontonet("inspect absent.csv").error()
