"""Getting single pages as the user named them: from URLs, files, folders, pipes, WARC archives and AnyCrawler."""
