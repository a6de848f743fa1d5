from knn_core import Settings, load_table, predict


def test_predictions_keep_the_input_and_run_no_formula():
    data = load_table(b"x,c\n1,=1+1\n2,=1+1\n3,-1\n4,-1\n")
    new = 'id,x,+note\n007,1.50,"@SUM(A1), ok"\n008,,-2\n009,400,\n'
    assert predict(data, new.encode(), Settings(1)).csv().decode().splitlines() == [
        "\ufeffid,x,'+note,predicted c,share -1,share =1+1,far from training data,features filled in",
        "007,1.50,\"'@SUM(A1), ok\",'=1+1,0,1,no,0",
        "008,,-2,-1,0.5,0.5,no,1",
        "009,400,,-1,1,0,yes,0",
    ]
    assert predict(data, b"n;x\na;2,5\n", Settings(1)).csv().decode().splitlines()[1] == 'a;"2,5";-1;"0,5";"0,5";no'
