import java.sql.*;
import java.util.HexFormat;

/** For test_client_programs.py: prints each field's bytes, and the notices, with jit off and on. */
class Fetch {
    public static void main(String[] arguments) throws SQLException {
        try (Connection connection = DriverManager.getConnection(arguments[0]);
                Statement commands = connection.createStatement()) {
            connection.setAutoCommit(false);
            commands.execute("select pg_jit_available(); set client_min_messages = debug1");
            for (String jit : new String[] {"off", "on"}) {
                commands.execute("set jit = " + jit);
                System.out.println("RUN");
                // Another text is another statement, which starts in text and changes to binary.
                try (PreparedStatement query =
                        connection.prepareStatement(arguments[1] + " -- " + jit)) {
                    query.setFetchSize(25);
                    for (int run = 0; run < 3; run++)
                        print(query);
                }
            }
        }
    }

    static void print(PreparedStatement query) throws SQLException {
        try (ResultSet rows = query.executeQuery()) {
            int columns = rows.getMetaData().getColumnCount();
            while (rows.next()) {
                StringBuilder line = new StringBuilder("ROW");
                for (int column = 1; column <= columns; column++) {
                    byte[] bytes = rows.getBytes(column);
                    line.append(' ').append(bytes == null ? "null" : HexFormat.of().formatHex(bytes));
                }
                System.out.println(line);
            }
            for (SQLWarning first : new SQLWarning[] {query.getWarnings(), rows.getWarnings()})
                for (SQLWarning notice = first; notice != null; notice = notice.getNextWarning())
                    System.out.println(notice.getMessage());
        }
    }
}
