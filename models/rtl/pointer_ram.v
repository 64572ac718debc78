// A PE's pointers. Even and odd rows lie in separate banks, so one read gives both ends of a column.
module pointer_ram #(
    parameter WIDTH = 11,
    parameter ROW_BITS = 10
) (
    input wire clk,
    input wire write,
    input wire [ROW_BITS-1:0] write_row,
    input wire [WIDTH-1:0] write_data,
    input wire read,
    input wire [ROW_BITS-1:0] read_row,
    output wire [WIDTH-1:0] first,  // the pointer in read_row, a cycle after the read
    output wire [WIDTH-1:0] second  // the pointer in the row after it
);
  wire [ROW_BITS-2:0] pair = read_row[ROW_BITS-1:1];
  wire [WIDTH-1:0] even, odd;
  reg odd_first;

  block_ram #(.WIDTH(WIDTH), .ADDRESS_BITS(ROW_BITS - 1)) even_bank (
      .clk(clk),
      .write(write && !write_row[0]),
      .write_address(write_row[ROW_BITS-1:1]),
      .write_data(write_data),
      .read(read),
      .read_address(read_row[0] ? pair + 1'b1 : pair),
      .read_data(even)
  );
  block_ram #(.WIDTH(WIDTH), .ADDRESS_BITS(ROW_BITS - 1)) odd_bank (
      .clk(clk),
      .write(write && write_row[0]),
      .write_address(write_row[ROW_BITS-1:1]),
      .write_data(write_data),
      .read(read),
      .read_address(pair),
      .read_data(odd)
  );

  always @(posedge clk) odd_first <= read_row[0];
  assign first = odd_first ? odd : even;
  assign second = odd_first ? even : odd;
endmodule
