-- names that later servers reserve
CREATE TABLE groups (rank INT PRIMARY KEY, rows INT, over INT, recursive INT, except INT, offset INT, system VARCHAR(9), manual INT, library INT, row_number INT AS (rank + rows) STORED, KEY (system(3)))
INSERT INTO `groups` (`rank`, `rows`) VALUES (1, 2)
ALTER TABLE groups ADD empty INT AFTER over, CHANGE except intersect INT, ADD UNIQUE KEY window (offset)
CREATE FUNCTION lead (function INT) RETURNS INT DETERMINISTIC RETURN function + 1
CREATE VIEW lateral AS SELECT rank, lead(rows) AS of FROM groups ORDER BY rank LIMIT 1 OFFSET 0
CREATE EVENT cube ON SCHEDULE EVERY 1 DAY DISABLE DO UPDATE groups SET rows = over
CREATE TABLE parts (rank INT) PARTITION BY RANGE (rank) (PARTITION system VALUES LESS THAN (1), PARTITION rest VALUES LESS THAN MAXVALUE)
ALTER TABLE parts DROP PARTITION system

-- types
CREATE TABLE t (id INT(10) UNSIGNED ZEROFILL PRIMARY KEY, y YEAR(4), flag TINYINT(1), j JSON, a INT AS (j->'$.a'), s VARCHAR(9) CHARSET utf8 DEFAULT _utf8'x')
INSERT INTO t (id, j) VALUES (1, '{"a": 5}')

-- text that becomes JSON
CREATE TABLE t (id INT PRIMARY KEY, plain TEXT, twice TEXT)
INSERT INTO t VALUES (1, '{"b": 1.5,  "a": "3e1-x"}', '{}'), (2, NULL, '[{"a": 1, "a": 2}]')
ALTER TABLE t MODIFY plain JSON
RECOPIES ALTER TABLE t CHANGE twice doc JSON
RECOPIES ALTER TABLE t MODIFY plain TEXT

-- stops, to MYSQL
STOPS partitions with ENGINE=myisam | CREATE TABLE a (n INT) ENGINE=MyISAM PARTITION BY HASH (n)
CREATE TABLE b (n INT) ENGINE=MyISAM
STOPS partitions with ENGINE=myisam | ALTER TABLE b PARTITION BY HASH (n)
STOPS AUTO_INCREMENT on the FLOAT column id | CREATE TABLE c (id FLOAT AUTO_INCREMENT PRIMARY KEY)
STOPS only a prefix in PARTITION BY KEY | CREATE TABLE d (s VARCHAR(20), n INT, PRIMARY KEY (s(5), n)) PARTITION BY KEY ()
