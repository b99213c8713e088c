
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `golden` /*!40100 DEFAULT CHARACTER SET latin1 */ /*!80016 DEFAULT ENCRYPTION='N' */;

USE `golden`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `account` (
  `id` int NOT NULL,
  `owner` varchar(20) DEFAULT NULL,
  `balance` decimal(10,2) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `account` VALUES (1,'café',100.00),(2,'shop',0.00);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `counter` (
  `name` varchar(10) NOT NULL,
  `n` int DEFAULT NULL,
  PRIMARY KEY (`name`)
) ENGINE=MyISAM DEFAULT CHARSET=latin1;
/*!40101 SET character_set_client = @saved_cs_client */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `journal` (
  `account` int DEFAULT NULL,
  `note` text
) ENGINE=InnoDB DEFAULT CHARSET=latin1;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `journal` VALUES (1,'opened'),(2,'opened');

CREATE DATABASE /*!32312 IF NOT EXISTS*/ `tidb_binlog` /*!40100 DEFAULT CHARACTER SET utf8mb3 */ /*!80016 DEFAULT ENCRYPTION='N' */;

USE `tidb_binlog`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `drainer_claims` (
  `schema_name` varchar(192) COLLATE utf8mb4_bin NOT NULL,
  `table_name` varchar(192) COLLATE utf8mb4_bin NOT NULL,
  `node_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`schema_name`,`table_name`),
  KEY `by_node` (`node_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `drainer_claims` VALUES ('golden','account','golden'),('golden','counter','golden'),('golden','journal','golden'),('golden','kinds','golden'),('golden_more','child','golden'),('golden_more','parent','golden');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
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
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `drainer_leases` VALUES ('golden',2,'vm pid 26311','running','5c1d0b7e-0a41-11f1-8000-000000000001:1-20',26367940606,NULL,'2026-12-31 13:25:46.607');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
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
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `drainer_nodes` VALUES ('golden',1,2,'5c1d0b7e-0a41-11f1-8000-000000000001','5c1d0b7e-0a41-11f1-8000-000000000001:1-6','{\"database-defaults\":{\"version\":1,\"value\":\"{\\\"golden\\\":\\\"CHARACTER SET latin1 COLLATE latin1_swedish_ci\\\"}\"},\"ddl-intent\":{\"version\":1,\"value\":\"{\\\"evidence\\\":\\\"a6d70b0f08ab5cd75c1a784d0ba044a7ddf080c022b6aca5821ec7f0cc2f0309\\\",\\\"statement\\\":\\\"0\\\",\\\"transaction\\\":\\\"5c1d0b7e-0a41-11f1-8000-000000000001:7\\\"}\"},\"filter\":{\"version\":1,\"value\":\"{\\\"digest\\\":\\\"a109a2a8b786770e984f724f5ed8e7c3\\\"}\"},\"last-transaction\":{\"version\":1,\"value\":\"{\\\"id\\\":\\\"1772355606000000 0 5c1d0b7e-0a41-11f1-8000-000000000001:6\\\"}\"},\"prepared-xa\":{\"version\":1,\"value\":\"{\\\"X\'7472616e73666572\',X\'\',1\\\":\\\"1772355606000000 0 5c1d0b7e-0a41-11f1-8000-000000000001:6\\\"}\"}}','2026-12-31 13:25:43.612');
