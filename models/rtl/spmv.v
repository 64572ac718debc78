// A PE's multiplier and accumulators. In the three cycles after an entry issues: multiply, and read
// the row's sum; add; write. Two bypasses cover the sums that the read was too early to see.
module spmv #(
    parameter WEIGHT_BITS = 12,
    parameter ROW_BITS = 5
) (
    input wire clk,
    input wire reset,

    input wire valid,
    input wire signed [WEIGHT_BITS-1:0] weight,
    input wire signed [15:0] activation,
    input wire [ROW_BITS-1:0] row,

    // Between products: gives a row's sum in the next cycle, and leaves it zero.
    input wire drain,
    input wire [ROW_BITS-1:0] drain_row,
    output wire [47:0] drain_sum
);
  localparam PRODUCT_BITS = WEIGHT_BITS + 16;

  reg adding, writing, written;
  reg [ROW_BITS-1:0] add_row, write_row, written_row;
  reg signed [PRODUCT_BITS-1:0] product;
  reg [47:0] write_sum, written_sum;

  block_ram #(.WIDTH(48), .ADDRESS_BITS(ROW_BITS)) sums (
      .clk(clk),
      .write(writing || drain),
      .write_address(drain ? drain_row : write_row),
      .write_data(drain ? 48'd0 : write_sum),
      .read(1'b1),
      .read_address(drain ? drain_row : row),
      .read_data(drain_sum)
  );

  wire [47:0] old_sum = writing && write_row == add_row ? write_sum :
                        written && written_row == add_row ? written_sum : drain_sum;

  always @(posedge clk) begin
    product <= weight * activation;
    add_row <= row;
    write_sum <= old_sum + {{(48 - PRODUCT_BITS) {product[PRODUCT_BITS-1]}}, product};
    write_row <= add_row;
    written_sum <= write_sum;
    written_row <= write_row;
    adding <= valid && !reset;
    writing <= adding && !reset;
    written <= writing && !reset;
  end
endmodule
