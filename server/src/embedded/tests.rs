use futures::future::join_all;
use taskyard_core::db::sql;
use tempfile::TempDir;

use super::*;

async fn numbers() -> (TempDir, EmbeddedDatabase) {
    let directory = TempDir::new().unwrap();
    let database = EmbeddedDatabase::open(&directory.path().join("test.db")).unwrap();
    write(&database, [sql("CREATE TABLE numbers (n INTEGER CONSTRAINT not_negative CHECK (n >= 0))")])
        .await
        .unwrap();
    (directory, database)
}

async fn write(database: &EmbeddedDatabase, statements: impl Into<Vec<Statement>>) -> Outcome {
    database.run(Batch { mode: Mode::Write, statements: statements.into() }).await
}

async fn stored(database: &EmbeddedDatabase) -> Vec<i64> {
    let statements = vec![sql("SELECT n FROM numbers ORDER BY n")];
    database.run(Batch { mode: Mode::Read, statements }).await.unwrap()[0].column().unwrap()
}

fn insert(n: i64) -> Statement {
    sql("INSERT INTO numbers VALUES (:n)").bind(":n", n)
}

#[tokio::test]
async fn a_refused_batch_leaves_no_trace_and_spares_its_group() {
    let (_directory, database) = numbers().await;
    let second = |n: i64| if n % 3 == 0 { -1 } else { n };
    let outcomes = join_all((0..300).map(|n| write(&database, [insert(n), insert(second(n))]))).await;

    for (outcome, n) in outcomes.iter().zip(0..) {
        match outcome {
            Ok(rows) => assert_eq!((rows.len(), second(n)), (2, n)),
            Err(DbError::Refused(words)) => assert!(words.contains("not_negative") && second(n) < 0),
            Err(other) => panic!("{other:?}"),
        }
    }
    let expected: Vec<i64> = (0..300).filter(|n| n % 3 != 0).flat_map(|n| [n, n]).collect();
    assert_eq!(stored(&database).await, expected);
}

#[tokio::test]
async fn only_what_was_acknowledged_is_stored_when_a_batch_ends_the_transaction() {
    let (_directory, database) = numbers().await;
    let statement = |n| if n == 50 { sql("INSERT OR ROLLBACK INTO numbers VALUES (-1)") } else { insert(n) };
    let outcomes = join_all((0..100).map(|n| write(&database, [statement(n)]))).await;

    let acknowledged: Vec<i64> = (0..).zip(&outcomes).filter(|(_, it)| it.is_ok()).map(|(n, _)| n).collect();
    assert_eq!(stored(&database).await, acknowledged);
    assert!(acknowledged.contains(&99) && !acknowledged.contains(&50));
}

#[tokio::test]
async fn a_missing_parameter_is_not_taken_from_the_previous_call() {
    let (_directory, database) = numbers().await;
    write(&database, [insert(1)]).await.unwrap();
    let outcome = write(&database, [sql("INSERT INTO numbers VALUES (:n)")]).await;
    assert!(matches!(outcome, Err(DbError::Failed(words)) if words.starts_with(":n is not bound")));
}

#[tokio::test]
async fn a_read_batch_cannot_write() {
    let (_directory, database) = numbers().await;
    assert!(database.run(Batch { mode: Mode::Read, statements: vec![insert(1)] }).await.is_err());
    assert_eq!(stored(&database).await, [0; 0]);
}

#[tokio::test]
async fn a_full_disk_refuses_writes_until_there_is_room() {
    let (_directory, database) = numbers().await;
    write(&database, [insert(1), sql("PRAGMA max_page_count = 4")]).await.unwrap();
    let large = || [insert(2), sql("CREATE TABLE filler AS SELECT zeroblob(100000)")];

    assert!(matches!(write(&database, large()).await, Err(DbError::Unavailable(_))));
    assert_eq!(stored(&database).await, [1]);
    write(&database, [sql("PRAGMA max_page_count = 1000")]).await.unwrap();
    write(&database, large()).await.unwrap();
    assert_eq!(stored(&database).await, [1, 2]);
}

#[tokio::test]
async fn a_closed_database_is_whole_in_its_one_file() {
    // Connections that close at the same moment leave the log behind only now and then.
    for round in 0..100 {
        let (directory, database) = numbers().await;
        join_all((0..4 * READERS).map(|_| stored(&database))).await;
        drop(database);
        assert_eq!(std::fs::read_dir(directory.path()).unwrap().count(), 1, "in round {round}");
    }
}
