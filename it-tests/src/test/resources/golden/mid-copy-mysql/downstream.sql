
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
INSERT INTO `account` VALUES (1,'café',90.50),(2,'shop',9.50);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `counter` (
  `name` varchar(10) NOT NULL,
  `n` int DEFAULT NULL,
  PRIMARY KEY (`name`)
) ENGINE=MyISAM DEFAULT CHARSET=latin1;
/*!40101 SET character_set_client = @saved_cs_client */;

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
INSERT INTO `drainer_claims` VALUES ('golden','account','golden'),('golden','counter','golden'),('golden','journal','golden');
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
INSERT INTO `drainer_leases` VALUES ('golden',1,'vm pid 2973','copying','5c1d0b7e-0a41-11f1-8000-000000000001:1-7',NULL,NULL,'2026-12-31 13:28:59.906');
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
INSERT INTO `drainer_nodes` VALUES ('golden',1,1,'5c1d0b7e-0a41-11f1-8000-000000000001','5c1d0b7e-0a41-11f1-8000-000000000001:1-7','{\"copy\":{\"version\":1,\"value\":\"{\\\"golden.account\\\":\\\"5c1d0b7e-0a41-11f1-8000-000000000001:1-9\\\",\\\"golden.journal\\\":\\\"pending\\\"}\"},\"database-defaults\":{\"version\":1,\"value\":\"{\\\"golden\\\":\\\"CHARACTER SET latin1 COLLATE latin1_swedish_ci\\\"}\"},\"filter\":{\"version\":1,\"value\":\"{\\\"digest\\\":\\\"a109a2a8b786770e984f724f5ed8e7c3\\\"}\"}}','2026-12-31 13:28:57.737');
