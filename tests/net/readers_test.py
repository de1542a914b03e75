import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tickwise as tw
from tickwise import net

FLOWS = pd.DataFrame(
    {"source": [0, 2], "destination": [1, 0], "size": [1500, 2_000_000], "start": [0, 2.5e-6]}
)
HEADER = "source,destination,size,start\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "0,1,1500,0\n2,0,2000000,2.5e-6",
        "\ufeffMy flows\r\n\r\nSource;Destination;Size;Start\r\n0;1;1500;0\r\n;;;\r\n"
        "2;0;2000000;0,0000025\r\n",
        "start_us\tsrc\tdst\tSize (kB)\r0\t0\t1\t1.5\r2.5\t2\t0\t2000\r",
        '"src", "dst", "bytes", "start",\n0, 1, "1.5kB", 0,\n# big\n2, 0, 2 MB, 2.5us,\n',
        "# from  to  size  time\n  0  1  1500  0\n  2  0  2e6  0.0000025\n",
    ],
)
def test_csv_as_people_save_it(write, text):
    pd.testing.assert_frame_equal(net.read_flows(write(text)), FLOWS)


def test_csv_keeps_other_columns_and_takes_a_start_unit(write):
    path = write("time," + HEADER + "a,0,1,1500,0\nb,2,0,2000000,2.5\n")
    flows = net.read_flows(path, start_unit="us")
    assert flows.pop("time").tolist() == ["a", "b"]
    pd.testing.assert_frame_equal(flows, FLOWS)


def test_a_connection_matrix(write):
    text = "Nodes 4\nConnections 2\n0->1 id 1 start 0 size 1500\n"
    text += "2->0 size 2000000 id 2 start 2500000\n"
    flows = net.read_flows(write(text, "matrix.txt"), start_unit="ps")
    assert flows.pop("id").tolist() == [1, 2]
    pd.testing.assert_frame_equal(flows, FLOWS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        (HEADER.encode("utf-16"), "not UTF-8"),
        ("0,1,1500,0\n", "no header line"),
        ("source,destination\n0,1\n", "lacks size"),
        ("src,dst,size_kb\n", "line 1: .* bits or bytes"),
        ("src,dst,size (pkts)\n0,1,5\n", "size must be a size"),
        (HEADER + "a,b,5,0\n", "line 2: source must be a number, as in topology.hosts"),
        ("src,from,dst,size\n", "both mean source"),
        ("src,dst,size,began_at_time\n0,1,5,9\n", 'name it "start"'),
        (HEADER + "\n0,1,1500,0\n0,1,-5,0\n", "line 4: size must be a whole number"),
        (HEADER + "0,1,,0\n", "line 2: size is missing"),
        (HEADER + "0,1,5,0\n0,1,2,000,0\n", "line 3: it has more values"),
        (HEADER + "0,1,5,0\n0,1,2,000,000,0\n", "line 3: it has more values"),
        (HEADER + "0,1,2,000,000,0\n", "line 2: it has more values"),
        (HEADER + "0,1,2.000,0\n", "line 2: .* ambiguous"),
        (HEADER + '0,1,"2,000",0\n', "line 2: .* ambiguous"),
        (HEADER + "0,1,5,1Gbps\n", "line 2: start must be a time"),
        (HEADER + "0,1,5,inf\n", "line 2: start must be finite"),
        (HEADER + "0.5,1,5,0\n", "line 2: source must be a whole number"),
        (HEADER + '0,1,"5,0\n', "quotation mark"),
        ("Nodes 2\n0->1 start 5 size 1\n", "line 2: .*start_unit"),
        ("Nodes 2\n0->1 id 1 trigger 3 size 1\n", 'line 2: the field "trigger" is not modelled'),
        ("Nodes 2\nTriggers 1\n", "line 2: triggers are not modelled"),
        ("Nodes 2\n0->2 start 0 size 1\n", "line 2: node 2 is not among the 2"),
        ("Nodes 2\nConnections 2\n0->1 start 0 size 1\n", "announces 2 connections but has 1"),
    ],
)
def test_a_bad_flow_file_names_the_place_and_the_cause(write, text, message):
    with pytest.raises(tw.InputError, match=f"input.csv.*{message}"):
        net.read_flows(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "0 0\n1000 50\n5000 100\n",
        "0 0\r\n1000 0.5\r\n\r\n5000 1\r\n",
        "Sizes\nbytes,cdf\n0,0%\n1000,50%\n5000,100%",
        "size (kB);share\n0;0\n1;0,5\n5;1\n",
        "CDF (%),note,Size (kB)\n0,,0\n50,half,1\n100,,5\n",
        "size in kB,share\n0,0\n1,0.5\n5,1\n",
        "Flows up to 5 kB\n0,0\n1000,0.5\n5000,1\n",
        "0\t0 # least\n1 kB\t0.5\n5kB\t1.0\n",
    ],
)
def test_a_size_cdf_is_joined_by_straight_lines(write, text):
    assert net.read_size_cdf(write(text)).mean == 0.5 * 500 + 0.5 * 3000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("size cdf\n", "no line holds"),
        ("0 0\n10 97\n", "line 2: the last probability must be 1 or 100, got 97"),
        ("10 0.5\n5 1\n", "line 2: the size must be finite and at least 10"),
        ("5 0.7\n9 0.5\n10 1\n", "line 2: the cumulative probability"),
        ("6 1 0\n13 1 1\n", "line 1: expected a size and a cumulative probability"),
        ("length (packets) share\n1 1\n", "line 2: size must be a size"),
        ("0 0\n10.000 1\n", "line 2: .* ambiguous"),
    ],
)
def test_a_bad_size_cdf_names_the_place_and_the_cause(write, text, message):
    with pytest.raises(tw.InputError, match=f"input.csv.*{message}"):
        net.read_size_cdf(write(text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(tw.InputError, match=r"absent\.csv: No such file"):
        net.read_flows(tmp_path / "absent.csv")


PIECES = [HEADER, "Nodes 3\n", "0->1 ", "size ", "start ", "1", "0", "2.5", "kB", "nan", "x", "\0"]
PIECES += list(',,;\t \n\n"#-%')


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([HEADER, "Nodes 3\n", ""]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_read_or_refused_with_the_file_named(write, head, pieces):
    path = write(head + "".join(pieces))
    for read in (net.read_flows, net.read_size_cdf, net.read_edges):
        refusal = str(path)
        try:
            read(path)
        except tw.InputError as error:
            refusal = str(error)
        assert refusal.startswith(str(path))
