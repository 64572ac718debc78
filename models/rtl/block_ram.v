// A RAM with one write port and one registered read port. A read of the word that is being
// written gives the old value.
module block_ram #(
    parameter WIDTH = 16,
    parameter ADDRESS_BITS = 10
) (
    input wire clk,
    input wire write,
    input wire [ADDRESS_BITS-1:0] write_address,
    input wire [WIDTH-1:0] write_data,
    input wire read,
    input wire [ADDRESS_BITS-1:0] read_address,
    output reg [WIDTH-1:0] read_data
);
  reg [WIDTH-1:0] words[0:(1<<ADDRESS_BITS)-1];

  always @(posedge clk) begin
    if (read) read_data <= words[read_address];
    if (write) words[write_address] <= write_data;
  end
endmodule
