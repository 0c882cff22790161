//! Tests of `raykeep bench`. They check its inputs and its report, never the measured durations.

use serde_json::Value;

use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all};

fn run_bench_json(directory: &TestDirectory, args: &str) -> Value {
    let output = directory.run_cli(&format!("bench --json {args}").split(' ').collect::<Vec<_>>());
    assert_eq!((output.exit_code, output.stderr.as_str()), (Some(0), ""), "{args}");
    serde_json::from_str(&output.stdout).unwrap()
}

#[test]
fn bench_accepts_pose_file_with_bom_crlf_and_comments() {
    let directory = TestDirectory::with_file("room.toml", ROOM_LEVEL);
    directory.write_file(
        "poses",
        "\u{feff}# x y degrees\r\n1.5 1.5 0 -40\r\n\r\n  2.5\t1.5  -90.5 # north\r\n",
    );
    let report = run_bench_json(&directory, "room.toml --poses poses --size 1000x500 --threads 2");
    assert_eq!(["poses", "width", "height", "threads"].map(|key| &report[key]), [2, 1000, 500, 2]);
    for key in ["ms_per_frame", "worst_ms", "fill_ms"] {
        assert!(report[key].as_f64().unwrap() > 0.0, "{key}");
    }
}

#[test]
fn bench_uses_one_thread_for_small_view() {
    assert_eq!(
        run_bench_json(&TestDirectory::with_file("room.toml", ROOM_LEVEL), "room.toml --threads 2")
            ["threads"],
        1
    );
}

#[test]
fn bench_rejects_invalid_pose_with_line_number() {
    let directory = TestDirectory::with_file("room.toml", ROOM_LEVEL);
    for (text, expected_fragments) in [
        ("1.5 1.5 0\n1.5,1.5,0".into(), ["poses:2", "x, y and degrees"]),
        ("1.5 nan 0".into(), ["poses:1", "`nan` is not a number"]),
        ("\n\n0.5 0.5 0".into(), ["poses:3", "in a wall"]),
        ("1.5 1.5 0 90".into(), ["poses:1", "pitch 90 is outside -80 to 80"]),
        ("1.5 1.5 0 0 0".into(), ["poses:1", "optional pitch"]),
        ("# none".into(), ["poses", "no poses"]),
        ("1.5 1.5 0\n".repeat(5000), ["poses:4097", "limit of 4096"]),
    ] {
        let output = directory.write_file("poses", text).run_cli(&[
            "bench",
            "room.toml",
            "--poses",
            "poses",
        ]);
        assert_eq!((output.exit_code, output.stdout.as_str()), (Some(1), ""));
        assert_contains_all(&output.stderr, &expected_fragments);
    }
}

#[test]
fn bench_rejects_invalid_options_with_usage_error() {
    for args in ["--threads 0", "--actors 50001", "--actors 5 --size 9x9", "cellars --case hall"] {
        let args: Vec<_> = ["bench"].into_iter().chain(args.split(' ')).collect();
        assert_eq!(TestDirectory::new().run_cli(&args).exit_code, Some(2), "{args:?}");
    }
}

#[test]
fn bench_simulates_requested_actor_count() {
    for actor_count in [0, 1, 37] {
        let report = run_bench_json(&TestDirectory::new(), &format!("--actors {actor_count}"));
        assert_eq!(report["actors"], actor_count);
        assert!(report["ms_per_tick"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn bench_stress_cases_load_as_valid_levels() {
    for case in ["hidden-sprites", "wall", "hall", "crowd", "lights", "terrain-lights", "overlook"]
    {
        assert_eq!(
            run_bench_json(&TestDirectory::new(), &format!("--case {case} --size 32x20"))["poses"],
            12
        );
    }
}

#[test]
fn bench_edit_reports_time_of_each_operation() {
    let report = run_bench_json(&TestDirectory::new(), "--edit 32");
    for operation in ["brush", "stairs", "paste", "undo"] {
        assert!(report["ms_per_edit"][operation].as_f64().unwrap() > 0.0);
    }
}
