CREATE DATABASE /*!32312 IF NOT EXISTS*/ `tidb_binlog` /*!40100 DEFAULT CHARACTER SET utf8mb3 */ /*!80016 DEFAULT ENCRYPTION='N' */;
USE `tidb_binlog`;
CREATE TABLE `drainer_claims` (
  `schema_name` varchar(192) COLLATE utf8mb4_bin NOT NULL,
  `table_name` varchar(192) COLLATE utf8mb4_bin NOT NULL,
  `node_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`schema_name`,`table_name`),
  KEY `by_node` (`node_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `drainer_claims` VALUES ('released','notes','in-mysql'),('released','orders','in-mysql');
CREATE TABLE `drainer_leases` (
  `node_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `epoch` bigint NOT NULL,
  `owner` text COLLATE utf8mb4_bin NOT NULL,
  `state` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `received` longtext COLLATE utf8mb4_bin,
  `lag_millis` bigint DEFAULT NULL,
  `error` longtext COLLATE utf8mb4_bin,
  `renewed_at` datetime(3) NOT NULL,
  PRIMARY KEY (`node_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `drainer_leases` VALUES ('in-mysql',2,'db7 pid 4102','stopped',NULL,NULL,NULL,'2026-12-31 10:21:49.410');
CREATE TABLE `drainer_nodes` (
  `node_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `format_version` int NOT NULL,
  `epoch` bigint NOT NULL,
  `upstream_id` text COLLATE utf8mb4_bin,
  `position` longtext COLLATE utf8mb4_bin,
  `parts` longtext COLLATE utf8mb4_bin,
  `updated_at` datetime(3) NOT NULL,
  PRIMARY KEY (`node_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO `drainer_nodes` VALUES ('in-mysql',1,2,'e7bfff27-0503-11f2-8d23-02fc00000001','e7bfff27-0503-11f2-8d23-02fc00000001:1-3','{\"ddl-intent\":{\"version\":1,\"value\":\"{\\\"statement\\\":\\\"0\\\",\\\"transaction\\\":\\\"e7bfff27-0503-11f2-8d23-02fc00000001:4\\\"}\"},\"filter\":{\"version\":1,\"value\":\"{\\\"digest\\\":\\\"1477ea601d4088a87317f2bad743727c\\\"}\"},\"last-transaction\":{\"version\":1,\"value\":\"{\\\"id\\\":\\\"1798712478427170 0 e7bfff27-0503-11f2-8d23-02fc00000001:3\\\"}\"},\"prepared-xa\":{\"version\":1,\"value\":\"{\\\"X\'6f70656e\',X\'\',1\\\":\\\"1798712478427170 0 e7bfff27-0503-11f2-8d23-02fc00000001:3\\\"}\"},\"skipped\":{\"version\":1,\"value\":\"{\\\"e7bfff27-0503-11f2-8d23-02fc00000001:6\\\":\\\"2026-12-31T10:21:49.310Z\\\"}\"}}','2026-12-31 10:21:49.407');
